/* Profiles a sort, and not the work of making and checking its input. */
#include <qprofiler.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 20000
#define SHORT_RUN 12

static unsigned numbers[COUNT], spare[COUNT];

static void make_input(void)
{
    unsigned seed = 1;
    for (int i = 0; i < COUNT; i++)
        numbers[i] = seed = seed * 1103515245 + 12345;
}

static void insertion_sort(int begin, int end)
{
    for (int i = begin + 1; i < end; i++) {
        unsigned number = numbers[i];
        int at = i;
        for (; at > begin && numbers[at - 1] > number; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number;
    }
}

static void merge(int begin, int middle, int end)
{
    for (int i = begin, left = begin, right = middle; i < end; i++) {
        int takes_left = right == end || (left < middle && numbers[left] <= numbers[right]);
        spare[i] = numbers[takes_left ? left++ : right++];
    }
    for (int i = begin; i < end; i++)
        numbers[i] = spare[i];
}

static void merge_sort(int begin, int end)
{
    int middle = (begin + end) / 2;
    if (end - begin <= SHORT_RUN) {
        insertion_sort(begin, end);
        return;
    }
    merge_sort(begin, middle);
    merge_sort(middle, end);
    merge(begin, middle, end);
}

static int is_sorted(void)
{
    for (int i = 1; i < COUNT; i++) {
        if (numbers[i - 1] > numbers[i])
            return 0;
    }
    return 1;
}

int main(void)
{
    make_input();
    QPROFILER_START();
    merge_sort(0, COUNT);
    QPROFILER_STOP();
    if (!is_sorted())
        return EXIT_FAILURE;
    printf("sorted %d numbers\n", COUNT);
    return EXIT_SUCCESS;
}
