/* Takes the core's place, and writes down each hook that a port calls. */
#ifndef TESTS_JOURNAL_H
#define TESTS_JOURNAL_H

#include "tests/unit/harness.h"

/* What was called since the last look, such as "ready(a) switch(a)". */
const char *journal_take(void);

#define EXPECT_HOOKS(text) journal_expect(text, __FILE__, __LINE__)
void journal_expect(const char *expected, const char *file, unsigned line);

#endif
