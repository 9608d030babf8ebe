/* Debian's RISC-V compiler comes without a C library. */
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
size_t strlen(const char *text);

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    while (size--)
        ((char *)to)[size] = (char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    int difference = 0;
    for (size_t i = 0; i < size && !difference; i++)
        difference = ((const unsigned char *)left)[i] - ((const unsigned char *)right)[i];
    return difference;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}
