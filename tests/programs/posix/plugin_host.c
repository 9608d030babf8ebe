/* Loads and closes a plug-in that has the profiler linked into it, as this program has not. */
#include <dlfcn.h>
#include <unistd.h>

int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    if (!plugin || ((int (*)(void))dlsym(plugin, "main"))() || dlclose(plugin))
        return 1;
    usleep(200000);
    return 0;
}
