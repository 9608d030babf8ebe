/* Saves what log_lines() logged, both as a snapshot and as a debugger would. */
#include "log_lines.h"
#include "tables.h"
#include "work.h"

int main(void)
{
    CHECK(profile_on(NULL, NULL, 4, 1000) == 0);
    log_lines();
    profile_pause();
    board_save_memory("memory", &rtgprof, sizeof rtgprof);
    save_and_exit();
}
