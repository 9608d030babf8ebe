#include "work.h"

void library_work(void);

APART static void library_step(void)
{
    burn(0.01);
}

void library_work(void)
{
    for (int i = 0; i < 10; i++)
        library_step();
}
