#include "../../gmon/export.h"
#include "board.h"

enum operation {
    OPEN = 0x01,
    CLOSE = 0x02,
    WRITE = 0x05,
    GET_COMMAND_LINE = 0x15,
    EXIT_EXTENDED = 0x20,
};

#define WRITE_BINARY 5
#define APPLICATION_EXIT 0x20026

void board_exit(int status)
{
    for (;;)
        board_semihost(EXIT_EXTENDED, (uintptr_t[]){APPLICATION_EXIT, (uintptr_t)status});
}

bool board_has_argument(const char *word)
{
    char line[96] = "";
    board_semihost(GET_COMMAND_LINE, (uintptr_t[]){(uintptr_t)line, sizeof line});
    size_t length = __builtin_strlen(word);
    for (size_t at = 0; at + length < sizeof line; at++) {
        if ((at == 0 || line[at - 1] == ' ') && __builtin_memcmp(line + at, word, length) == 0 &&
            (line[at + length] == ' ' || line[at + length] == '\0'))
            return true;
    }
    return false;
}

static void save(const char *name, enum rtgprof_content content)
{
    static struct rtgprof_export source;
    uintptr_t file =
        board_semihost(OPEN, (uintptr_t[]){(uintptr_t)name, WRITE_BINARY, __builtin_strlen(name)});
    bool good = file != UINTPTR_MAX && rtgprof_export_open(&source, content, 0);
    uint8_t bytes[128];
    for (int size = sizeof bytes; good && size == sizeof bytes;) {
        size = rtgprof_export_read(&source, bytes, sizeof bytes);
        good = size >= 0 &&
               board_semihost(WRITE, (uintptr_t[]){file, (uintptr_t)bytes, (uintptr_t)size}) == 0;
    }
    rtgprof_export_close(&source);
    board_semihost(CLOSE, &file);
    if (!good) {
        board_print("could not save the profile\n");
        board_exit(1);
    }
}

void board_save_snapshot(const char *name)
{
    save(name, RTGPROF_CONTENT_SNAPSHOT);
}

void board_save_gmon(const char *name)
{
    save(name, RTGPROF_CONTENT_GMON);
}
