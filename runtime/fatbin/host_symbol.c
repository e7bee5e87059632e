#include "fatbin/host_symbol.h"

static bool is_function(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

static bool continues_file(const elf_section *table, uint64_t index, Elf64_Sym *symbol)
{
    return elf_symbol(table, index, symbol) && ELF64_ST_BIND(symbol->st_info) == STB_LOCAL &&
           ELF64_ST_TYPE(symbol->st_info) != STT_FILE;
}

/* An object file's own symbols follow its name, and nvcc labels the fat binary among them. Where
 * the names of files were stripped, or the symbol was local only after linking, there is no
 * telling. */
static uint64_t image_beside(const elf_section *table, uint64_t index)
{
    Elf64_Sym symbol;
    if (!continues_file(table, index, &symbol) ||
        ELF64_ST_VISIBILITY(symbol.st_other) != STV_DEFAULT)
        return 0;
    while (index > 0 && continues_file(table, index, &symbol))
        index--;
    uint64_t address = 0;
    uint64_t count = 0;
    for (uint64_t i = index + 1; continues_file(table, i, &symbol); i++) {
        if (strcmp(elf_string(table, symbol.st_name), "fatbinData") == 0) {
            address = symbol.st_value;
            count++;
        }
    }
    return index > 0 && count == 1 ? address : 0;
}

/* The host's compiler puts an L in a static function's mangled name. */
static bool is_static_form(const char *marked, const char *plain)
{
    while (*marked && *marked == *plain) {
        marked++;
        plain++;
    }
    return *marked == 'L' && strcmp(marked + 1, plain) == 0;
}

static void find_namesakes(const elf_section *table, uint64_t address, host_symbol *found)
{
    Elf64_Sym other;
    for (uint64_t i = 0; elf_symbol(table, i, &other); i++) {
        if (!is_function(&other) || other.st_value == address)
            continue;
        const char *name = elf_string(table, other.st_name);
        found->has_rival |= strcmp(name, found->name) == 0 || is_static_form(found->name, name);
        found->has_static_namesake |= is_static_form(name, found->name);
    }
}

static bool find_in(const elf_section *table, uint64_t address, host_symbol *found)
{
    Elf64_Sym symbol;
    for (uint64_t i = 0; elf_symbol(table, i, &symbol); i++) {
        const char *name = elf_string(table, symbol.st_name);
        /* A name with a dot is the compiler's alias, such as "f.localalias". */
        if (is_function(&symbol) && symbol.st_value == address && *name && !strchr(name, '.')) {
            *found = (host_symbol){.name = name, .unit_image = image_beside(table, i)};
            find_namesakes(table, address, found);
            return true;
        }
    }
    return false;
}

bool host_symbol_find(const elf_file *file, uint64_t address, host_symbol *found)
{
    elf_section all = elf_section_of_type(file, SHT_SYMTAB);
    elf_section exported = elf_section_of_type(file, SHT_DYNSYM);
    if (find_in(&all, address, found))
        return true;
    if (!find_in(&exported, address, found))
        return false;
    found->has_static_namesake = true; /* for all that is left to tell */
    return true;
}
