/* Linking with -pg brings in start-up code that calls these two. The C library's would start a
 * second profiler on SIGPROF and write a gmon.out at exit. */

void __monstartup(unsigned long low, unsigned long high);
void _mcleanup(void);

void __monstartup(unsigned long low, unsigned long high)
{
    (void)low, (void)high;
}

void _mcleanup(void)
{
}
