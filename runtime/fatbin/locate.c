#include "fatbin/locate.h"

#include "base/error.h"
#include "base/numbers.h"
#include "fatbin/host_symbol.h"
#include "fatbin/loaded.h"
#include "fatbin/wrapper.h"
#include "ptx/demangle.h"
#include "ptx/names.h"

#define ADVICE "link it with cleave::fatbin_record"

typedef struct search {
    loaded_place object;
    host_symbol host;
    demangled declaration;
    const void *unit_image; /* or NULL for any */

    kernel_origin best;
    uint32_t merit; /* of `best`, or 0 for none */
    bool is_tied;   /* with a kernel of another name */
    const image *unit_with_no_ptx;
} search;

static bool is_in_anonymous_namespace(const char *name)
{
    return strstr(name, "_GLOBAL__N_") != NULL;
}

/* The two compilers mangle alike, except for static functions and anonymous namespaces. */
static uint32_t merit_of(const search *hunt, const outline_symbol *symbol)
{
    if (symbol->kind != SYMBOL_KERNEL || !symbol->is_defined)
        return 0;
    if (!hunt->unit_image && hunt->host.has_static_namesake && symbol->linkage == LINKAGE_LOCAL)
        return 0;
    if (strcmp(skip_static_prefix(symbol->name), hunt->host.name) == 0)
        return 2 + symbol->linkage;
    if (is_in_anonymous_namespace(symbol->name) != is_in_anonymous_namespace(hunt->host.name))
        return 0;
    demangled declaration;
    demangle(symbol->name, &declaration);
    return strcmp(declaration.text, hunt->declaration.text) == 0;
}

static void search_unit(search *hunt, const void *wrapper, const code_unit *unit)
{
    if (!unit->ptx)
        hunt->unit_with_no_ptx = &unit->entries;
    for (size_t i = 0; i < unit->declared.symbols.count; i++) {
        const outline_symbol *symbol = unit->declared.symbols.items[i];
        uint32_t merit = merit_of(hunt, symbol);
        if (merit > hunt->merit) {
            hunt->best = (kernel_origin){wrapper, symbol->name};
            hunt->merit = merit;
            hunt->is_tied = false;
        } else if (merit && merit == hunt->merit) {
            hunt->is_tied |= strcmp(symbol->name, hunt->best.name) != 0;
        }
    }
}

static cleave_status search_wrappers(shelf *opened, const elf_file *file, search *hunt)
{
    Elf64_Shdr wrappers = elf_section_named(file, ".nvFatBinSegment").header;
    Elf64_Shdr unlinked = elf_section_named(file, "__nv_relfatbin").header;
    uint64_t bias = hunt->object.bias;
    for (uint64_t i = 0; i < wrappers.sh_size / WRAPPER_BYTES; i++) {
        const void *wrapper = pointer_at(bias + wrappers.sh_addr + i * WRAPPER_BYTES);
        const void *own_image = NULL;
        TRY(wrapper_image(wrapper, &own_image));
        /* With -rdc each unit has a wrapper too, but only the linker's is registered. */
        if (address_of(own_image) - bias - unlinked.sh_addr < unlinked.sh_size ||
            (hunt->unit_image && !wrapper_holds(wrapper, hunt->unit_image)))
            continue;
        unit_set *set = NULL;
        TRY(shelf_units(opened, wrapper, &set));
        for (size_t u = 0; u < set->units.count; u++)
            if (!hunt->unit_image || set->units.items[u].entries.start == hunt->unit_image)
                search_unit(hunt, wrapper, &set->units.items[u]);
    }
    return CLEAVE_OK;
}

/* The file may have been replaced since it was loaded. These sections change with its functions. */
static bool is_what_was_loaded(const elf_file *file, uint64_t bias)
{
    static const char *const telltales[] = {".note.gnu.build-id", ".eh_frame_hdr"};
    for (size_t i = 0; i < COUNT_OF(telltales); i++) {
        elf_section section = elf_section_named(file, telltales[i]);
        loaded_place place;
        if (section.bytes.size &&
            !(loaded_find(pointer_at(bias + section.header.sh_addr), &place) &&
              place.rest.size >= section.bytes.size &&
              memcmp(place.rest.start, section.bytes.start, section.bytes.size) == 0))
            return false;
    }
    return true;
}

static cleave_status search_file(shelf *opened, byte_view bytes, search *hunt)
{
    const char *program = loaded_name(&hunt->object);
    const void *function = hunt->object.rest.start;
    uint64_t bias = hunt->object.bias;
    elf_file file;
    if (elf_read(bytes, &file) != CLEAVE_OK || !is_what_was_loaded(&file, bias))
        return FAIL(CLEAVE_ERROR_NOT_FOUND,
                    "the file %s is no longer what was loaded: start again, or " ADVICE, program);
    if (!host_symbol_find(&file, address_of(function) - bias, &hunt->host))
        return FAIL(CLEAVE_ERROR_NOT_FOUND,
                    "%s names no function at %p. If that is a kernel, do not strip %s, or " ADVICE,
                    program, function, program);
    ptx_name name = ptx_display_name(hunt->host.name);
    demangle(hunt->host.name, &hunt->declaration);
    if (hunt->host.unit_image)
        hunt->unit_image = pointer_at(bias + hunt->host.unit_image);
    TRY(search_wrappers(opened, &file, hunt));
    if (hunt->merit && (hunt->is_tied || (!hunt->unit_image && hunt->host.has_rival)))
        return FAIL(CLEAVE_ERROR_NOT_FOUND,
                    "%s has several functions named %s, and its symbols do not tell them apart: "
                    "do not strip it, or " ADVICE,
                    program, name.text);
    if (hunt->merit)
        return CLEAVE_OK;
    if (hunt->unit_with_no_ptx)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                    "%s is not in the PTX of %s, and a translation unit %s: compile it with "
                    "-arch=compute_%u",
                    name.text, program, image_describe_lack(hunt->unit_with_no_ptx).text,
                    opened->targets.oldest);
    return FAIL(
        CLEAVE_ERROR_NOT_FOUND,
        "%s is not among the kernels of %s. If it is a template that takes a lambda, " ADVICE,
        name.text, program);
}

cleave_status locate_kernel(shelf *opened, const void *function, kernel_origin *origin)
{
    search hunt = {0};
    if (!loaded_find(function, &hunt.object))
        return FAIL(CLEAVE_ERROR_NOT_FOUND, "%p is not in the program or its libraries", function);
    byte_view bytes;
    TRY(file_map(hunt.object.object[0] ? hunt.object.object : "/proc/self/exe", &bytes));
    cleave_status status = search_file(opened, bytes, &hunt);
    file_unmap(bytes);
    *origin = hunt.best;
    return status;
}
