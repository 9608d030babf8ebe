/* A second of work. Whatever the run takes beyond that is the sampler's. */
#include "work.h"

int main(void)
{
    CHECK(profile_on(_stext, _etext, 4, 200) == 0);
    if (board_has_argument("closed"))
        profile_trace_stop();
    spend_us(1000000);
    save_and_exit();
}
