/* TEST(name) { ... } defines a CUnit test and registers it in a suite named after its file. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <CUnit/CUnit.h>

void harness_add(const char *file, const char *name, CU_TestFunc test);

#define TEST(name)                                            \
    static void name(void);                                   \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        harness_add(__FILE__, #name, name);                   \
    }                                                         \
    static void name(void)

#endif
