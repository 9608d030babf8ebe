/* The tables that a 32-bit target has in the default 8 KB; wider pointers need more room for them.
 */
#if !defined(RTGPROF_CORES) && __SIZEOF_POINTER__ == 8
#define RTGPROF_RAM_BYTES 10048
#define RTGPROF_THREADS 10
#define RTGPROF_ARCS 85
#define RTGPROF_RING_BYTES 3072
#endif
