#include "fatbin/units.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ptx/names.h"

#include <stdlib.h>

#define MOST_UNPACKED_BYTES GIB

static const char function_pointers[] = "a function's address";

cleave_status units_add(unit_set *set, const image *entries)
{
    set->memory.limit = MOST_UNPACKED_BYTES;
    ARENA_PUSH(&set->memory, &set->units, (code_unit){.entries = *entries});
    if (set->memory.failed)
        return FAIL_NO_HOST_MEMORY();
    code_unit *unit = &set->units.items[set->units.count - 1];
    if (!entries->ptx.kind)
        return CLEAVE_OK;
    if (set->unpacked_bytes > MOST_UNPACKED_BYTES)
        return FAIL(CLEAVE_ERROR_LIMIT, "the linked units hold more PTX than the limit of %s",
                    bytes_in_words(MOST_UNPACKED_BYTES).text);
    TRY(entry_unpack(&entries->ptx, &unit->ptx));
    set->unpacked_bytes += entries->ptx.unpacked_size;
    TRY(outline_read(unit->ptx, set->is_relocatable, &set->memory, &unit->declared));
    for (size_t i = 0; i < unit->declared.symbols.count; i++)
        unit->declared.symbols.items[i]->unit = set->units.count - 1;
    return CLEAVE_OK;
}

static outline_symbol *definition_of(const unit_set *set, const char *name)
{
    return ptx_table_find(&set->definitions, name, strlen(name));
}

/* As the linker chooses, but among equals one that can run. */
static void choose_definitions(unit_set *set, const outline *declared)
{
    for (size_t i = 0; i < declared->symbols.count; i++) {
        outline_symbol *symbol = declared->symbols.items[i];
        if (!symbol->is_defined)
            continue;
        ptx_table_entry *entry =
            ptx_table_enter(&set->definitions, &set->memory, symbol->name, strlen(symbol->name));
        if (!entry)
            return;
        const outline_symbol *rival = entry->value;
        if (!rival || symbol->linkage > rival->linkage ||
            (symbol->kind == SYMBOL_KERNEL && symbol->linkage == rival->linkage && rival->needs &&
             !symbol->needs))
            entry->value = symbol;
    }
}

static bool comes_from_the_driver(const char *name)
{
    static const char *const calls[] = {"vprintf", "malloc", "free", "__assertfail"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(name, calls[i]) == 0)
            return true;
    return false;
}

static bool lives_elsewhere(const unit_set *set, const outline_symbol *symbol)
{
    const outline_symbol *chosen = definition_of(set, symbol->name);
    if (!symbol->is_defined && chosen && chosen->linkage != LINKAGE_LOCAL)
        return true;
    if (!symbol->is_defined)
        return symbol->kind != SYMBOL_SHARED && !comes_from_the_driver(symbol->name);
    if (!chosen || chosen == symbol || symbol->linkage == LINKAGE_LOCAL)
        return false;
    /* Copies of a template's code are alike, but copies of its variables would drift apart. */
    return chosen->linkage > symbol->linkage || symbol->kind == SYMBOL_VARIABLE;
}

/* Gives `needs` to the symbols that live elsewhere, and to all that use them, however remotely. */
static void mark_needs(unit_set *set, const outline *declared, bool meets_foreign_pointers)
{
    ARENA_LIST(outline_symbol *) marked = {0};
    for (size_t i = 0; i < declared->symbols.count; i++) {
        outline_symbol *symbol = declared->symbols.items[i];
        if (lives_elsewhere(set, symbol))
            symbol->needs = symbol->name;
        else if (symbol->calls_by_pointer && meets_foreign_pointers)
            symbol->needs = function_pointers;
        if (symbol->needs)
            ARENA_PUSH(&set->memory, &marked, symbol);
    }
    for (size_t next = 0; next < marked.count; next++) {
        const outline_symbol *used = marked.items[next];
        for (size_t i = 0; i < used->users.count; i++) {
            outline_symbol *user = used->users.items[i];
            if (!user->needs) {
                user->needs = used->needs;
                ARENA_PUSH(&set->memory, &marked, user);
            }
        }
    }
}

/* Lines keep their numbers, for messages. */
static void blank(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] != '\n')
            text[i] = ' ';
}

static void prune(code_unit *unit)
{
    const outline *declared = &unit->declared;
    bool loses_any = false;
    for (size_t i = 0; i < declared->symbols.count; i++)
        loses_any |= declared->symbols.items[i]->needs != NULL;
    if (!loses_any)
        return;
    for (size_t i = 0; i < declared->stretches.count; i++) {
        outline_stretch stretch = declared->stretches.items[i];
        if (!stretch.symbol || stretch.symbol->needs)
            blank(unit->ptx + stretch.start, stretch.end - stretch.start);
    }
}

cleave_status units_separate(unit_set *set)
{
    code_unit *units = set->units.items;
    size_t address_takers = 0;
    for (size_t i = 0; i < set->units.count; i++) {
        choose_definitions(set, &units[i].declared);
        address_takers += units[i].declared.takes_function_address;
    }
    for (size_t i = 0; set->is_relocatable && i < set->units.count; i++) {
        mark_needs(set, &units[i].declared,
                   address_takers > units[i].declared.takes_function_address);
        prune(&units[i]);
    }
    for (size_t i = 0; set->is_relocatable && i < set->units.count; i++)
        choose_definitions(set, &units[i].declared);
    return set->memory.failed ? FAIL_NO_HOST_MEMORY() : CLEAVE_OK;
}

cleave_status units_find(const unit_set *set, const char *name, const outline_symbol **symbol)
{
    const outline_symbol *found = definition_of(set, name);
    if (found && found->needs)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "%s needs %s from another translation unit",
                    ptx_display_name(name).text, ptx_display_name(found->needs).text);
    if (found) {
        *symbol = found;
        return CLEAVE_OK;
    }
    for (size_t i = 0; i < set->units.count; i++)
        if (!set->units.items[i].ptx)
            return FAIL(CLEAVE_ERROR_UNSUPPORTED, "%s %s", ptx_display_name(name).text,
                        image_describe_lack(&set->units.items[i].entries).text);
    return FAIL(CLEAVE_ERROR_NOT_FOUND, "%s is not in the PTX of its fat binary",
                ptx_display_name(name).text);
}

void units_release(unit_set *set)
{
    for (size_t i = 0; i < set->units.count; i++)
        free(set->units.items[i].ptx);
    arena_release(&set->memory);
}
