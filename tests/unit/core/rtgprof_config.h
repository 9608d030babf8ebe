/* The pages that a 32-bit target has by default; wider pointers need more room for them. */
#if !defined(RTGPROF_RAM_BYTES) && __SIZEOF_POINTER__ == 8
#define RTGPROF_RAM_BYTES 20480
#endif

#define RTGPROF_CODE_ALIGNMENT 2

#include <assert.h>
#define RTGPROF_ASSERT assert
