/* The translation units that one wrapper stands for: one, or with -rdc all that were linked.
 *
 * They are not linked again here. Each becomes a module of its own, less whatever needs code or
 * variables from another, so every variable exists once. */
#ifndef FATBIN_UNITS_H
#define FATBIN_UNITS_H

#include "fatbin/image.h"
#include "fatbin/outline.h"

#include <cleave/module.h>

typedef struct code_unit {
    image entries;
    char *ptx; /* or NULL, if the targets can compile none */
    outline declared;
    cleave_module *module; /* for shelf.c to fill in */
} code_unit;

/* Start from zero, with the first two fields set. */
typedef struct unit_set {
    image_targets targets;
    bool is_relocatable;
    ARENA_LIST(code_unit) units;
    uint64_t unpacked_bytes;
    ptx_table definitions; /* the outline_symbol to use for each name */
    arena memory;
} unit_set;

cleave_status units_add(unit_set *set, const image *entries);

/* After the last is added: settles `definitions`, and takes out of each `ptx` what it must lose. */
cleave_status units_separate(unit_set *set);

/* The kernel or variable of that name, if it can run. A refusal's message is a phrase. */
cleave_status units_find(const unit_set *set, const char *name, const outline_symbol **symbol);

void units_release(unit_set *set);

#endif
