/* Names interrupt handlers from a Cortex-M program's vector table. */
#include "read/elf_file.h"

#include "support/cursor.h"

#define RESET 1
#define HARD_FAULT 3
#define FIRST_DEVICE_VECTOR 16
#define MAX_VECTORS 512

/* The Thumb function that begins where the vector points, or NO_INDEX. */
static uint32_t handler_at(const struct object_file *file, const Elf_Data *vectors, size_t number)
{
    struct cursor words = {
        .data = vectors->d_buf, .size = vectors->d_size, .big_endian = file->facts.big_endian};
    cursor_take(&words, 4 * number);
    uint64_t address = cursor_number(&words, 4);
    uint32_t function = address % 2 ? table_find(file->table, address - 1) : NO_INDEX;
    return function != NO_INDEX && symbols_function(file->symbols, function)->address == address - 1
               ? symbols_function(file->symbols, function)->entry
               : NO_INDEX;
}

/* The table begins a section, with a stack pointer and then the handlers of reset and faults. */
static const Elf_Data *find_vectors(const struct object_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        bool loaded = gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC;
        const Elf_Data *data = loaded ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf && handler_at(file, data, 0) == NO_INDEX &&
            handler_at(file, data, RESET) != NO_INDEX &&
            handler_at(file, data, HARD_FAULT) != NO_INDEX)
            return data;
    }
    return NULL;
}

const char *elf_handler_name(const struct capture *capture, unsigned vector)
{
    const struct symbol_table *table = symbols_table(capture->symbols, PROGRAM_MODULE);
    const struct object_file *file = table && table->machine == EM_ARM ? table->file : NULL;
    const Elf_Data *vectors = file && vector >= FIRST_DEVICE_VECTOR ? find_vectors(file) : NULL;
    uint32_t function = vectors ? handler_at(file, vectors, vector) : NO_INDEX;
    unsigned uses = 0, number = RESET;
    for (; function != NO_INDEX && number < MIN(vectors->d_size / 4, MAX_VECTORS); number++) {
        uint32_t other = handler_at(file, vectors, number);
        bool unused =
            !memcmp((const uint32_t[]){0}, (const char *)vectors->d_buf + 4 * (size_t)number, 4);
        if (other == NO_INDEX && !unused && number >= FIRST_DEVICE_VECTOR)
            break; /* the table has ended */
        uses += other == function;
    }
    /* A default handler, or a kernel's dispatcher, serves many vectors and so names none. */
    return uses == 1 && vector < number ? symbols_name(file->symbols, function) : NULL;
}
