#include "made_up.h"

#include <elf.h>
#include <lz4.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

#define CALLING(function) \
    "{ .param .b32 got; call.uni (got), " function ", (); ld.param.b32 %r, [got]; }"
#define RETURNING(linkage, name, statements)                                     \
    linkage " .func (.param .b32 out) " name "()\n{\n.reg .b32 %r;\n" statements \
            "\nst.param.b32 [out], %r;\nret;\n}\n"

// clang-format off
const char first_linked_unit[] =
    ".visible .global .u32 shared_count = 40;\n"
    ".weak .global .u32 template_count = 50;\n"
    ".global .u32 $str = 1;\n"
    ".extern .func (.param .b32 out) add();\n"
    RETURNING(".visible", "helper", "mov.u32 %r, 7;")
    RETURNING(".weak", "inlined", "mov.u32 %r, 8;")
    RETURNING(".visible", "replaced", "mov.u32 %r, 9;")
    ".visible .global .u64 table[1] = {helper};\n"
    STORING(".visible", "owner", "ld.global.u32 %r, [shared_count]; add.u32 %r, %r, 1;")
    STORING(".visible", "template_owner", "ld.global.u32 %r, [template_count];")
    STORING(".weak", "instance", "ld.global.u32 %r, [shared_count];")
    STORING(".weak", "late_instance", CALLING("add"));

const char second_linked_unit[] =
    ".file 1 \"second.cu\", 0, 0\n"
    ".extern .global .u32 shared_count;\n"
    ".extern .shared .align 4 .b8 dynamic[];\n"
    ".extern .func (.param .b32 out) helper();\n"
    ".extern .func (.param .b32 out) vprintf(.param .b64 a, .param .b64 b);\n"
    ".weak .global .u32 template_count = 50;\n"
    ".global .u32 $str = 2;\n"
    ".visible .global .u64 pointer = generic(shared_count);\n"
    RETURNING(".visible", "add", "mov.u32 %r, 6;")
    RETURNING(".weak", "inlined", "mov.u32 %r, 8;")
    RETURNING(".weak", "replaced", "mov.u32 %r, 10;")
    RETURNING("", "go_between", CALLING("helper"))
    STORING(".visible", "caller", CALLING("go_between"))
    STORING(".visible", "borrower", "ld.global.u32 %r, [shared_count];")
    STORING(".visible", "template_borrower", "ld.global.u32 %r, [template_count];")
    STORING(".visible", "outranked", CALLING("replaced"))
    STORING(".visible", "by_pointer", "shape: .callprototype _ (); call %p, (), shape;")
    STORING(".weak", "instance", "ld.global.u32 %r, [shared_count];")
    STORING(".weak", "late_instance", CALLING("add"))
    STORING(".visible", "inliner", CALLING("inlined"))
    STORING(".visible", "alone", "mov.u64 %p, dynamic; ld.global.u32 %r, [$str];")
    ".section .debug_info\n{\n.b64 caller\n}\n";
// clang-format on

static _Alignas(8) unsigned char pool[1 << 18];
static size_t used;

void made_up_reset(void)
{
    memset(pool, 0, used);
    used = 0;
}

static size_t padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

/* What is put in turn lies in turn. */
static made_bytes put(const void *bytes, size_t size)
{
    assert_true(padded(size) <= sizeof pool - used);
    made_bytes place = {pool + used, size};
    if (bytes)
        memcpy(place.start, bytes, size);
    used += padded(size);
    return place;
}

static made_bytes since(made_bytes first)
{
    return (made_bytes){first.start, (size_t)(pool + used - first.start)};
}

static void put_entry(const made_entry *entry)
{
    static char text[8192];
    static char packed[8192];
    uint32_t architecture = entry->architecture ? entry->architecture : 75;
    made_bytes code = entry->code;
    if (entry->ptx) {
        int length =
            snprintf(text, sizeof text, ".version 8.0\n.target sm_%u\n.address_size 64\n%s",
                     architecture, entry->ptx);
        assert_in_range(length, 0, sizeof text - 1);
        code = (made_bytes){(unsigned char *)text, (size_t)length + 1};
    }
    size_t packed_size = 0;
    if (entry->flags & WITH_ZSTD)
        packed_size = ZSTD_compress(packed, sizeof packed, code.start, code.size, 1);
    if (entry->flags & WITH_LZ4)
        packed_size =
            (size_t)LZ4_compress_default((char *)code.start, packed, (int)code.size, sizeof packed);
    size_t payload_size = packed_size ? packed_size : code.size;
    uint32_t options_size = entry->options ? (uint32_t)strlen(entry->options) : 0;
    uint32_t header[18] = {[0] = 0x1010000U | (entry->kind ? entry->kind : KIND_PTX),
                           [1] = (uint32_t)(sizeof header + padded(options_size)),
                           [2] = (uint32_t)padded(payload_size),
                           [4] = (uint32_t)packed_size,
                           [5] = 64,
                           [7] = architecture,
                           [10] = 0x11 | entry->flags,
                           [14] = packed_size ? (uint32_t)code.size : 0,
                           [16] = sizeof header,
                           [17] = options_size};
    put(header, sizeof header);
    put(entry->options, options_size);
    put(packed_size ? (void *)packed : code.start, payload_size);
}

made_bytes made_image(const made_entry *entries, size_t count)
{
    made_bytes header = put((uint32_t[4]){0xBA55ED50, 0x100001}, 16);
    for (size_t i = 0; i < count; i++)
        put_entry(&entries[i]);
    memcpy(header.start + AT_ENTRIES_SIZE, &(uint64_t){since(header).size - header.size}, 8);
    return since(header);
}

made_wrapper *made_plain_wrapper(made_bytes image)
{
    return (made_wrapper *)put(&(made_wrapper){0x466243B1, 1, image.start, NULL},
                               sizeof(made_wrapper))
        .start;
}

made_wrapper *made_linked_wrapper(const made_bytes *images, size_t count)
{
    made_bytes code = made_machine_code(NULL);
    made_wrapper *wrapper = made_plain_wrapper(IMAGE({.kind = KIND_MACHINE_CODE, .code = code}));
    wrapper->version = 2;
    wrapper->list = pool + used;
    for (size_t i = 0; i < count; i++)
        put(&images[i].start, sizeof(void *));
    put(NULL, sizeof(void *));
    return wrapper;
}

/* Section 1 holds all texts. */
typedef struct elf_draft {
    made_bytes header;
    Elf64_Shdr sections[10];
    uint16_t count;
    char texts[1024];
    uint32_t texts_size;
} elf_draft;

static elf_draft begin_elf(void)
{
    return (elf_draft){.header = put(NULL, sizeof(Elf64_Ehdr)), .count = 2, .texts_size = 1};
}

static uint32_t add_text(elf_draft *draft, const char *text)
{
    uint32_t offset = draft->texts_size;
    assert_true(strlen(text) < sizeof draft->texts - offset);
    memcpy(draft->texts + offset, text, strlen(text) + 1);
    draft->texts_size += (uint32_t)strlen(text) + 1;
    return offset;
}

static void add_section(elf_draft *draft, const char *name, uint32_t type, made_bytes bytes)
{
    draft->sections[draft->count++] =
        (Elf64_Shdr){.sh_name = add_text(draft, name),
                     .sh_type = type,
                     .sh_offset = (uint64_t)(bytes.start - draft->header.start),
                     .sh_size = bytes.size,
                     .sh_link = 1};
}

static made_bytes end_elf(elf_draft *draft, uint16_t machine)
{
    draft->sections[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                      .sh_offset = since(draft->header).size,
                                      .sh_size = draft->texts_size};
    put(draft->texts, draft->texts_size);
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                         .e_machine = machine,
                         .e_shoff = since(draft->header).size,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = draft->count,
                         .e_shstrndx = 1};
    put(draft->sections, draft->count * sizeof(Elf64_Shdr));
    memcpy(draft->header.start, &header, sizeof header);
    return since(draft->header);
}

made_bytes made_machine_code(const char *kernel)
{
    elf_draft draft = begin_elf();
    Elf64_Sym symbols[3] = {[1] = {add_text(&draft, "no_kernel"), STT_FUNC, 0, 1, 0, 0}};
    if (kernel)
        symbols[2] = (Elf64_Sym){add_text(&draft, kernel), STT_FUNC, 0x10, 1, 0, 0};
    add_section(&draft, ".symtab", SHT_SYMTAB, put(symbols, sizeof symbols));
    return end_elf(&draft, EM_CUDA);
}

static void add_images(elf_draft *draft, const char *name, const made_bytes images[3])
{
    made_bytes first = put(NULL, 0);
    for (size_t i = 0; i < 3 && images[i].start; i++) {
        put(images[i].start, images[i].size);
        put(NULL, 8);
    }
    add_section(draft, name, SHT_PROGBITS, since(first));
}

made_bytes made_executable(const made_program *program)
{
    elf_draft draft = begin_elf();
    Elf64_Sym symbols[6] = {[1] = {add_text(&draft, "defined_here"), STT_FUNC, 0, 1, 0, 0}};
    for (size_t i = 0; i < 4 && program->imports[i]; i++)
        symbols[2 + i].st_name = add_text(&draft, program->imports[i]);
    add_section(&draft, ".dynsym", SHT_DYNSYM, put(symbols, sizeof symbols));
    Elf64_Dyn needs[5] = {
        {DT_SONAME, {add_text(&draft, program->own_name ? program->own_name : "")}}};
    for (size_t i = 0; i < 3 && program->libraries[i]; i++)
        needs[1 + i] = (Elf64_Dyn){DT_NEEDED, {add_text(&draft, program->libraries[i])}};
    add_section(&draft, ".dynamic", SHT_DYNAMIC, put(needs, sizeof needs));
    add_images(&draft, ".nv_fatbin", program->images);
    add_images(&draft, "__nv_relfatbin", program->unlinked_images);
    if (program->constants)
        add_section(&draft, ".rodata", SHT_PROGBITS,
                    put(program->constants, strlen(program->constants)));
    if (program->has_wrappers)
        add_section(&draft, ".nvFatBinSegment", SHT_PROGBITS, put(NULL, sizeof(made_wrapper)));
#if defined(__aarch64__)
    return end_elf(&draft, EM_AARCH64);
#else
    return end_elf(&draft, EM_X86_64);
#endif
}
