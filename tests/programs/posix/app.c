/* The least that a user writes. It is C and C++ alike. */
#include "work.h"

#ifdef __cplusplus
extern "C" double step(void);
#endif

APART double step(void)
{
    return burn(0.015);
}

int main(void)
{
#ifdef ALL_CODE
    start_profile();
#else
    REQUIRE(profile_on(_stext, _etext, 16, 1000) == 0);
#endif
    double seconds = 0;
    for (int i = 0; i < 10; i++)
        seconds += step();
    printf("step %f\n", seconds);
    return 0;
}
