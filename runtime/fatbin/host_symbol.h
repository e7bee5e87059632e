/* What the symbol table of a loaded executable or library says about one of its functions. */
#ifndef FATBIN_HOST_SYMBOL_H
#define FATBIN_HOST_SYMBOL_H

#include "fatbin/elf_file.h"

typedef struct host_symbol {
    const char *name; /* lies in the file */
    /* The address in the file of its translation unit's fat binary, or 0 if the table does not
     * tell, as for functions that are not static. */
    uint64_t unit_image;
    bool has_rival; /* a function of the same name, which its linkage does not set apart */
    bool has_static_namesake;
} host_symbol;

/* False if no function starts at this address in the file. */
bool host_symbol_find(const elf_file *file, uint64_t address, host_symbol *found);

#endif
