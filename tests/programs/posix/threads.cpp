// C++, with a thread that libstdc++ starts and a library that is linked in.
#include <qprofiler.h>
#include <rtgprof/port.h>
#include <rtgprof/profile.h>
#include <thread>

extern "C" void library_work();

namespace engine
{
__attribute__((noinline)) void run(int times)
{
    while (times--)
        library_work();
}
} // namespace engine

int main()
{
    if (profile_on(nullptr, nullptr, 4, 1000) != 0)
        return 1;
    volatile int times = 2;
    std::thread(engine::run, +times).join();
}
