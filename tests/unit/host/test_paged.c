#include <glib.h>

#include "support/paged.h"
#include "tests/unit/harness.h"

#define COUNT 5000
#define MEMORY_BYTES 6144 /* three pages of the ten */

TEST(a_paged_array_holds_what_a_plain_one_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct paged *array = paged_new(sizeof(uint32_t), MEMORY_BYTES);
    uint32_t plain[COUNT];
    unsigned wrong = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        plain[i] = g_rand_int(random);
        wrong += paged_append(array, &plain[i]) != i;
        uint32_t changed = (uint32_t)g_rand_int_range(random, 0, (gint32)i + 1);
        *(uint32_t *)paged_change(array, changed) = ++plain[changed];
        uint32_t read = (uint32_t)g_rand_int_range(random, 0, (gint32)i + 1);
        wrong += *(const uint32_t *)paged_read(array, read) != plain[read];
    }
    CU_ASSERT_EQUAL(wrong, 0);
    paged_free(array);
}
