/* Forks while another thread has the dynamic loader's lock. */
#include <link.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static sem_t may_enter_loader, in_loader;

APART static void in_child(void)
{
    burn(0.1);
}

static int stay_in_loader(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    sem_post(&in_loader);
    poll(NULL, 0, 200);
    return 1;
}

static void *hold_loader(void *unused)
{
    sem_wait(&may_enter_loader);
    dl_iterate_phdr(stay_in_loader, NULL);
    return unused;
}

static void let_loader_be_held(void)
{
    sem_post(&may_enter_loader);
    sem_wait(&in_loader);
}

/* Added before the profiler's handler, it runs after that one: just before the fork. */
static void add_fork_handler(void)
{
    pthread_atfork(let_loader_be_held, NULL, NULL);
}
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = add_fork_handler;

int main(void)
{
    start_profile();
    sem_init(&may_enter_loader, 0, 0);
    sem_init(&in_loader, 0, 0);
    pthread_t holder = start_thread(hold_loader, NULL);
    pid_t child = fork();
    if (child == 0) {
        in_child();
        exit(0);
    }
    int status = -1;
    for (int tenths = 0; waitpid(child, &status, WNOHANG) == 0; tenths++) {
        if (tenths == 300)
            kill(child, SIGKILL);
        poll(NULL, 0, 100);
    }
    REQUIRE(status == 0);
    pthread_join(holder, NULL);
    printf("child %d\n", child);
    return 0;
}
