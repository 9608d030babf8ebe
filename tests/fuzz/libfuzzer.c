/* libFuzzer's entry points. `make fuzz` sets FUZZER and FUZZ_PROGRAM. */
#include "fuzzers.h"

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(G_GNUC_UNUSED const int *count, G_GNUC_UNUSED char ***words)
{
    fuzz_select(g_getenv("FUZZER"), g_getenv("FUZZ_PROGRAM"));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_free(fuzz_run(data, size, FUZZ_ONE_REPORT));
    return 0;
}
