#include "board.h"

void board_print(const char *text)
{
    while (*text)
        board_put(*text++);
}

void board_print_value(const char *name, uint32_t value)
{
    char digits[sizeof "\t4294967295\n"];
    char *first = digits + sizeof digits;
    *--first = '\0';
    *--first = '\n';
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    *--first = '\t';
    board_print(name);
    board_print(first);
}
