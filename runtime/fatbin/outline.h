/* What a PTX text declares at its top level, and where. It is much cheaper than parsing. */
#ifndef FATBIN_OUTLINE_H
#define FATBIN_OUTLINE_H

#include "ptx/table.h"

#include <cleave/status.h>

typedef enum symbol_kind {
    SYMBOL_KERNEL,
    SYMBOL_FUNCTION,
    SYMBOL_VARIABLE,
    SYMBOL_SHARED,
} symbol_kind;

/* Of two definitions with one name, the linker takes the later in this list. */
typedef enum symbol_linkage {
    LINKAGE_LOCAL,
    LINKAGE_WEAK,
    LINKAGE_VISIBLE,
} symbol_linkage;

typedef struct outline_symbol {
    const char *name;
    symbol_kind kind;
    symbol_linkage linkage;
    bool is_defined;
    bool calls_by_pointer;
    ARENA_LIST(struct outline_symbol *) users;
    /* These two are for units.c to fill in. */
    size_t unit;
    const char *needs; /* NULL, or what it needs from another unit */
} outline_symbol;

/* One declaration or definition. */
typedef struct outline_stretch {
    const outline_symbol *symbol; /* NULL for debugging information, which may name any symbol */
    uint32_t start, end;
} outline_stretch;

typedef struct outline {
    ptx_table by_name;
    ARENA_LIST(outline_symbol *) symbols;
    ARENA_LIST(outline_stretch) stretches;
    bool takes_function_address;
    /* The first __managed__ variable, and the first symbol that is or uses a texture or surface. */
    const outline_symbol *managed, *texture;
} outline;

/* `users` and `takes_function_address` are found only `with_uses`. */
cleave_status outline_read(const char *text, bool with_uses, arena *memory, outline *found);

#endif
