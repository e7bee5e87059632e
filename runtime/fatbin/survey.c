#include "fatbin/survey.h"

#include "base/error.h"
#include "base/numbers.h"
#include "fatbin/elf_file.h"
#include "fatbin/units.h"
#include "ptx/names.h"

#include <stdlib.h>

#if defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_X86_64
#endif

/* Past this much, code is unpacked only where it could change the verdict. */
#define CASUALLY_UNPACKED_BYTES (4 * MIB)

enum {
    SYMBOL_IS_A_KERNEL = 0x10, /* in st_other, in a GPU's machine code */
};

typedef struct survey {
    arena *memory;
    cleave_binary_info *info;
    unit_set linked; /* the units that were compiled with -rdc */
    uint64_t unpacked_bytes;
    bool imports_unusual_memory;
} survey;

/* Keeps the latest message, unless the text is set already. */
static void keep_message(survey *state, const char **text)
{
    if (!*text)
        *text = arena_text(state->memory, error_message(), strlen(error_message()));
}

static void note_no_ptx(survey *state, const char *kernel, const image *entries)
{
    error_record("the kernel %s %s", ptx_display_name(kernel).text,
                 image_describe_lack(entries).text);
    keep_message(state, &state->info->why_no_ptx);
}

static void note_unusual_memory(survey *state, const outline *declared)
{
    if (declared->managed)
        error_record("the __managed__ variable %s", ptx_display_name(declared->managed->name).text);
    else if (declared->texture)
        error_record("a texture or a surface in %s",
                     ptx_display_name(declared->texture->name).text);
    else
        return;
    keep_message(state, &state->info->unusual_memory);
}

static void check_linked_kernel(survey *state, const char *name)
{
    const outline_symbol *found = NULL;
    if (state->info->why_no_ptx || units_find(&state->linked, name, &found) == CLEAVE_OK)
        return;
    error_record("the kernel %s", error_message());
    keep_message(state, &state->info->why_no_ptx);
}

static bool is_kernel(const outline_symbol *symbol)
{
    return symbol->kind == SYMBOL_KERNEL && symbol->is_defined;
}

static const outline_symbol *linked_definition(const survey *state, const char *name)
{
    return ptx_table_find(&state->linked.definitions, name, strlen(name));
}

/* The linker's own fat binary repeats the kernels of the units that it linked. */
static void note_kernel(survey *state, const char *name, const image *entries)
{
    bool may_be_linked = state->linked.units.count && !entries->oldest_ptx.kind;
    if (may_be_linked && linked_definition(state, name))
        return;
    state->info->kernel_count++;
    if (may_be_linked)
        check_linked_kernel(state, name);
    else if (!entries->ptx.kind && !state->info->why_no_ptx)
        note_no_ptx(state, name, entries);
}

static cleave_status survey_machine_code(survey *state, byte_view bytes, const image *entries)
{
    elf_file file;
    cleave_status status = elf_read(bytes, &file);
    if (status != CLEAVE_OK)
        return FAIL(status, "the machine code in a fat binary cannot be read");
    elf_section table = elf_section_of_type(&file, SHT_SYMTAB);
    Elf64_Sym symbol;
    for (uint64_t i = 0; elf_symbol(&table, i, &symbol); i++)
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & SYMBOL_IS_A_KERNEL))
            note_kernel(state, elf_string(&table, symbol.st_name), entries);
    return CLEAVE_OK;
}

static cleave_status survey_ptx(survey *state, const char *ptx, const image *entries)
{
    arena scratch = {.limit = GIB};
    outline declared;
    cleave_status status = outline_read(ptx, false, &scratch, &declared);
    if (status == CLEAVE_OK) {
        note_unusual_memory(state, &declared);
        for (size_t i = 0; i < declared.symbols.count; i++)
            if (is_kernel(declared.symbols.items[i]))
                note_kernel(state, declared.symbols.items[i]->name, entries);
    }
    arena_release(&scratch);
    return status;
}

static bool is_worth_unpacking(const survey *state, const image *entries, const image_entry *entry)
{
    const cleave_binary_info *info = state->info;
    if (!info->kernel_count ||
        min_u64(entry->unpacked_size, GIB) + state->unpacked_bytes <= CASUALLY_UNPACKED_BYTES)
        return true;
    if (info->why_no_ptx || info->has_static_cudart)
        return false;
    return !entries->ptx.kind || (state->imports_unusual_memory && !info->unusual_memory);
}

static cleave_status survey_whole_unit(survey *state, const image *entries)
{
    const image_entry *entry = &entries->ptx;
    if (!entry->kind)
        entry = entries->oldest_ptx.kind ? &entries->oldest_ptx : &entries->machine_code;
    if (!entry->kind && entries->has_lto && !state->linked.units.count)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "a fat binary %s", image_describe_lack(entries).text);
    if (!entry->kind || !is_worth_unpacking(state, entries, entry))
        return CLEAVE_OK;
    char *code = NULL;
    TRY(entry_unpack(entry, &code));
    state->unpacked_bytes += entry->unpacked_size;
    byte_view bytes = {(const unsigned char *)code, entry->unpacked_size};
    cleave_status status = entry->kind == ENTRY_PTX ? survey_ptx(state, code, entries)
                                                    : survey_machine_code(state, bytes, entries);
    free(code);
    return status;
}

static cleave_status add_linked_unit(survey *state, const image *entries)
{
    return units_add(&state->linked, entries);
}

/* A section holds fat binaries end to end, with zeros between them for alignment. */
static cleave_status for_each_image(survey *state, byte_view rest,
                                    cleave_status (*visit)(survey *state, const image *entries))
{
    while (rest.size) {
        image entries = {.size = 1};
        if (rest.start[0]) {
            TRY(image_read(rest, state->linked.targets, &entries));
            TRY(visit(state, &entries));
        }
        rest = view_from(rest, entries.size);
    }
    return CLEAVE_OK;
}

static cleave_status survey_device_code(survey *state, const elf_file *file)
{
    byte_view unlinked = elf_section_named(file, "__nv_relfatbin").bytes;
    byte_view whole = elf_section_named(file, ".nv_fatbin").bytes;
    /* Such as cuBLAS: nothing can stand in for its cudart, whatever its kernels are like. */
    if (state->info->has_static_cudart && unlinked.size + whole.size > CASUALLY_UNPACKED_BYTES)
        return CLEAVE_OK;
    TRY(for_each_image(state, unlinked, add_linked_unit));
    TRY(units_separate(&state->linked));
    for (size_t u = 0; u < state->linked.units.count; u++) {
        const outline *declared = &state->linked.units.items[u].declared;
        note_unusual_memory(state, declared);
        for (size_t i = 0; i < declared->symbols.count; i++) {
            const outline_symbol *symbol = declared->symbols.items[i];
            if (is_kernel(symbol) && linked_definition(state, symbol->name) == symbol) {
                state->info->kernel_count++;
                check_linked_kernel(state, symbol->name);
            }
        }
    }
    return for_each_image(state, whole, survey_whole_unit);
}

typedef ARENA_LIST(const char *) name_list;

static const char *const *list_imports(const elf_file *file, arena *memory)
{
    name_list names = {0};
    elf_section table = elf_section_of_type(file, SHT_DYNSYM);
    Elf64_Sym symbol;
    for (uint64_t i = 0; elf_symbol(&table, i, &symbol); i++)
        if (symbol.st_shndx == SHN_UNDEF && *elf_string(&table, symbol.st_name))
            ARENA_PUSH(memory, &names, elf_string(&table, symbol.st_name));
    ARENA_PUSH(memory, &names, NULL);
    return names.items;
}

static const char *const *list_dynamic_names(const elf_file *file, int64_t tag, arena *memory)
{
    name_list names = {0};
    elf_section table = elf_section_of_type(file, SHT_DYNAMIC);
    Elf64_Dyn item;
    for (uint64_t offset = 0;
         view_read(table.bytes, offset, &item, sizeof item) && item.d_tag != DT_NULL;
         offset += sizeof item)
        if (item.d_tag == tag)
            ARENA_PUSH(memory, &names, elf_string(&table, item.d_un.d_val));
    ARENA_PUSH(memory, &names, NULL);
    return names.items;
}

static bool any_starts_with(const char *const *names, const char *start)
{
    while (*names && strncmp(*names, start, strlen(start)) != 0)
        names++;
    return *names != NULL;
}

static bool has_static_cudart(const elf_file *file, const char *const *imports,
                              const char *const *own_names)
{
    if (any_starts_with(imports, "__cudaRegisterFatBinary") ||
        any_starts_with(own_names, "libcudart.so"))
        return false;
    /* Its fat binaries are registered by something, and here by nothing that it imports. */
    if (elf_section_named(file, ".nvFatBinSegment").bytes.size &&
        !any_starts_with(imports, "__cudaRegisterLinkedBinary"))
        return true;
    /* With no kernels, cudart still loads the driver, and has this text where strip leaves it. */
    static const char mark[] = "/cudart.shm.";
    byte_view constants = elf_section_named(file, ".rodata").bytes;
    return (!imports[0] || any_starts_with(imports, "dlopen")) && constants.size &&
           memmem(constants.start, constants.size, mark, strlen(mark));
}

cleave_status survey_binary(byte_view bytes, uint32_t architecture, arena *memory,
                            cleave_binary_info *info)
{
    elf_file file;
    TRY(elf_read(bytes, &file));
    if (file.machine != HOST_MACHINE)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "is no ELF object for this machine");
    *info = (cleave_binary_info){.imports = list_imports(&file, memory),
                                 .libraries = list_dynamic_names(&file, DT_NEEDED, memory)};
    const char *const *own_names = list_dynamic_names(&file, DT_SONAME, memory);
    if (memory->failed)
        return FAIL(CLEAVE_ERROR_MEMORY, "does not fit in the host's memory");
    info->has_static_cudart = has_static_cudart(&file, info->imports, own_names);
    survey state = {
        .memory = memory,
        .info = info,
        .linked = {.targets = {architecture, architecture, .are_interpreted = architecture == 0},
                   .is_relocatable = true},
        .imports_unusual_memory = any_starts_with(info->imports, "__cudaRegisterManagedVar") ||
                                  any_starts_with(info->imports, "cudaCreateTextureObject") ||
                                  any_starts_with(info->imports, "cudaCreateSurfaceObject")};
    /* CUDA may well read what we cannot, so this is a verdict and no failure. */
    if (survey_device_code(&state, &file) != CLEAVE_OK)
        keep_message(&state, &info->why_no_ptx);
    units_release(&state.linked);
    return memory->failed ? FAIL(CLEAVE_ERROR_MEMORY, "does not fit in the host's memory")
                          : CLEAVE_OK;
}
