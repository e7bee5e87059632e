#include "exercise.h"

#include "fatbin/host_symbol.h"
#include "fatbin/options.h"
#include "fatbin/survey.h"
#include "fatbin/units.h"

#include <stdlib.h>

static bool lies_in(byte_view whole, const char *text)
{
    return view_text(whole, (uintptr_t)text - (uintptr_t)whole.start) != NULL;
}

static bool all_lie_in(byte_view whole, const char *const *texts)
{
    while (*texts && (!**texts || lies_in(whole, *texts)))
        texts++;
    return !*texts;
}

static const char *exercise_elf(byte_view bytes, bool *has_kernels)
{
    arena memory = {0};
    cleave_binary_info info;
    const char *broken = NULL;
    if (survey_binary(bytes, 80, &memory, &info) == CLEAVE_OK) {
        *has_kernels |= info.kernel_count > 0;
        if (!all_lie_in(bytes, info.imports) || !all_lie_in(bytes, info.libraries))
            broken = "a name lies outside the file";
        if (info.why_no_ptx && !info.why_no_ptx[0])
            broken = "a verdict has no reason";
    }
    arena_release(&memory);

    elf_file file;
    if (elf_read(bytes, &file) != CLEAVE_OK)
        return broken;
    elf_section table = elf_section_of_type(&file, SHT_SYMTAB);
    Elf64_Sym symbol;
    host_symbol found;
    for (uint64_t i = 0; i < 64 && elf_symbol(&table, i, &symbol); i++)
        if (host_symbol_find(&file, symbol.st_value, &found) && !lies_in(bytes, found.name))
            broken = "a function's name lies outside the file";
    return broken;
}

static const char *exercise_unit(const unit_set *set, const code_unit *unit, bool *has_kernels)
{
    if (options_read(unit->entries.ptx.options).max_registers > CLEAVE_MAX_REGISTERS)
        return "the limit on registers is one that the core refuses";
    char *rounded = NULL;
    char *again = NULL;
    bool is_stable = !unit->ptx || forbid_contraction(unit->ptx, &rounded) != CLEAVE_OK ||
                     forbid_contraction(rounded, &again) != CLEAVE_OK ||
                     strcmp(rounded, again) == 0;
    free(rounded);
    free(again);
    if (!is_stable)
        return "an instruction can still be fused";
    for (size_t i = 0; i < unit->declared.symbols.count; i++) {
        const outline_symbol *symbol = unit->declared.symbols.items[i];
        const outline_symbol *found = NULL;
        if (units_find(set, symbol->name, &found) != CLEAVE_OK)
            continue;
        *has_kernels |= found->kind == SYMBOL_KERNEL;
        if (!strstr(set->units.items[found->unit].ptx, found->name))
            return "a symbol was taken out of the unit that is given for it";
        if (symbol != found && symbol->kind == SYMBOL_VARIABLE && symbol->is_defined &&
            symbol->linkage != LINKAGE_LOCAL && !symbol->needs)
            return "a shared variable exists twice";
    }
    return NULL;
}

static const char *exercise_images(byte_view rest, bool *has_kernels)
{
    unit_set set = {.targets = {.oldest = 80, .newest = 90}, .is_relocatable = true};
    cleave_status status = CLEAVE_OK;
    for (image entries; status == CLEAVE_OK && image_read(rest, set.targets, &entries) == CLEAVE_OK;
         rest = view_from(rest, entries.size))
        status = units_add(&set, &entries);
    const char *broken = NULL;
    if (status == CLEAVE_OK && units_separate(&set) == CLEAVE_OK)
        for (size_t i = 0; !broken && i < set.units.count; i++)
            broken = exercise_unit(&set, &set.units.items[i], has_kernels);
    units_release(&set);
    return broken;
}

const char *exercise(byte_view bytes, bool *has_kernels)
{
    const char *broken = exercise_elf(bytes, has_kernels);
    return broken ? broken : exercise_images(bytes, has_kernels);
}
