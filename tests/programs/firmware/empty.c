/* A function that does nothing, compiled under several names with different instrumentation. */
#ifndef NAME
#define NAME empty_plain
#endif

void NAME(void);

void NAME(void)
{
    __asm__ volatile("nop");
}
