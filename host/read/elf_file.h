/* What the files behind read/elf.h share. */
#ifndef HOST_READ_ELF_FILE_H
#define HOST_READ_ELF_FILE_H

#include <gelf.h>

#include "model/symbols_table.h"
#include "read/elf.h"

/* libbfd lists the symbols. Its public interface has no symbol sizes and forgets the machine of a
 * foreign file, so libelf, which libdw needs anyway, maps the same file. */
struct object_file {
    Elf *elf;
    Elf *debug_elf; /* a separate file with the symbols and DWARF, or NULL */
    struct elf_facts facts;
    struct symbols *symbols;
    const struct symbol_table *table;
    struct line_table *lines; /* NULL until first needed */
};

static inline Elf *object_file_debug(const struct object_file *file)
{
    return file->debug_elf ? file->debug_elf : file->elf;
}

/* The first section of this type, or NULL. */
Elf_Scn *elf_section_of_type(Elf *elf, unsigned type);

struct bfd;

/* Adds the file's code symbols to `candidates` and its variables to `table`. */
bool elf_read_symbols(const struct object_file *file, struct bfd *program, struct bfd *debug,
                      struct symbol_table *table, GArray *candidates, GError **error);

/* The same from nm's output. */
bool elf_read_symbol_list(const struct object_file *file, const char *path, GArray *candidates,
                          GError **error);

#endif
