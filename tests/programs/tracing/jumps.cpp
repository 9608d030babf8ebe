// Leaves traced functions by longjmp and by an exception, ten times each.
#include <rtgprof/profile.h>

#include <csetjmp>

#define KEPT extern "C" __attribute__((noinline))

static std::jmp_buf landing;
static volatile unsigned sink;

KEPT void jumper()
{
    std::longjmp(landing, 1);
}
KEPT void skipped_by_jump()
{
    jumper();
    sink = 1;
}
KEPT void thrower()
{
    throw 1;
}
KEPT void skipped_by_throw()
{
    thrower();
    sink = 1;
}
KEPT void afterwards()
{
    for (unsigned i = 0; i < 100000; i++)
        sink = i;
}
KEPT void lander()
{
    if (!setjmp(landing))
        skipped_by_jump();
    afterwards();
}
KEPT void catcher()
{
    try {
        skipped_by_throw();
    } catch (int) {
        afterwards();
    }
}
int main()
{
    if (profile_on(nullptr, nullptr, 4, 1000))
        return 1;
    for (int i = 0; i < 10; i++) {
        lander();
        catcher();
    }
}
