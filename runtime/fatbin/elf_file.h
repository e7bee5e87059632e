/* The sections and symbols of a 64-bit ELF object, on the host or for a GPU. */
#ifndef FATBIN_ELF_FILE_H
#define FATBIN_ELF_FILE_H

#include "fatbin/bytes.h"

#include <cleave/status.h>

#include <elf.h>

typedef struct elf_file {
    byte_view bytes;
    byte_view section_headers, section_names;
    uint16_t machine;
} elf_file;

typedef struct elf_section {
    Elf64_Shdr header;
    byte_view bytes;
    byte_view strings; /* of the section that it links to */
} elf_section;

/* Checks that every section lies in the file. CLEAVE_ERROR_UNSUPPORTED if it is no such object.
 * Messages are phrases that follow the file's name. */
cleave_status elf_read(byte_view bytes, elf_file *file);

/* The first of its kind, or an empty one. */
elf_section elf_section_named(const elf_file *file, const char *name);
elf_section elf_section_of_type(const elf_file *file, uint32_t type);

/* A text in the section's strings; empty if it is not there. */
const char *elf_string(const elf_section *section, uint64_t offset);

/* False past the table's end. */
static inline bool elf_symbol(const elf_section *table, uint64_t index, Elf64_Sym *symbol)
{
    return view_read(table->bytes, index * sizeof *symbol, symbol, sizeof *symbol);
}

/* A regular file, of which only the pages that are touched are read. */
cleave_status file_map(const char *path, byte_view *bytes);
void file_unmap(byte_view bytes);

#endif
