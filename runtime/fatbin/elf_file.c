#include "fatbin/elf_file.h"

#include "base/error.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_section_header(const elf_file *file, uint64_t index, Elf64_Shdr *header)
{
    return view_read(file->section_headers, index * sizeof *header, header, sizeof *header);
}

/* A GPU's sections of shared memory have types of their own, and no bytes either. */
static bool takes_room(const Elf64_Shdr *header)
{
    return header->sh_type != SHT_NULL && header->sh_type != SHT_NOBITS &&
           header->sh_type < SHT_LOPROC;
}

static byte_view section_bytes(const elf_file *file, const Elf64_Shdr *header)
{
    byte_view bytes = {0};
    if (takes_room(header))
        view_part(file->bytes, header->sh_offset, header->sh_size, &bytes);
    return bytes;
}

/* Empty unless it ends with a zero, so that every text in it does. */
static byte_view string_table(const elf_file *file, uint64_t index)
{
    Elf64_Shdr header;
    if (!read_section_header(file, index, &header))
        return (byte_view){0};
    byte_view bytes = section_bytes(file, &header);
    return bytes.size && !bytes.start[bytes.size - 1] ? bytes : (byte_view){0};
}

static const char *string_at(byte_view table, uint64_t offset)
{
    return offset < table.size ? (const char *)table.start + offset : "";
}

cleave_status elf_read(byte_view bytes, elf_file *file)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!view_read(bytes, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "is no ELF object for this machine");
    if (!header.e_shoff)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "has no table of sections");
    *file = (elf_file){.bytes = bytes, .machine = header.e_machine};
    if (header.e_shentsize != sizeof section ||
        !view_read(bytes, header.e_shoff, &section, sizeof section))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "is damaged: its table of sections lies outside it");
    /* Numbers too large for the header are in the first section. */
    uint64_t count = header.e_shnum ? header.e_shnum : min_u64(section.sh_size, UINT32_MAX);
    uint64_t names = header.e_shstrndx == SHN_XINDEX ? section.sh_link : header.e_shstrndx;
    if (!view_part(bytes, header.e_shoff, count * sizeof section, &file->section_headers))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "is damaged: its table of sections lies outside it");
    for (uint64_t i = 0; read_section_header(file, i, &section); i++)
        if (takes_room(&section) && !section_bytes(file, &section).start)
            return FAIL(CLEAVE_ERROR_ARGUMENT, "is damaged: a section lies outside it");
    file->section_names = string_table(file, names);
    if (!file->section_names.size)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "is damaged: its sections have no names");
    return CLEAVE_OK;
}

static elf_section find_section(const elf_file *file, const char *name, uint32_t type)
{
    Elf64_Shdr header;
    for (uint64_t i = 0; read_section_header(file, i, &header); i++)
        if (name ? strcmp(string_at(file->section_names, header.sh_name), name) == 0
                 : header.sh_type == type)
            return (elf_section){header, section_bytes(file, &header),
                                 string_table(file, header.sh_link)};
    return (elf_section){0};
}

elf_section elf_section_named(const elf_file *file, const char *name)
{
    return find_section(file, name, SHT_NULL);
}

elf_section elf_section_of_type(const elf_file *file, uint32_t type)
{
    return find_section(file, NULL, type);
}

const char *elf_string(const elf_section *section, uint64_t offset)
{
    return string_at(section->strings, offset);
}

static cleave_status map_open_file(int descriptor, const char *path, byte_view *bytes)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode) || !facts.st_size)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "%s is no ELF object for this machine", path);
    void *start = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
        return FAIL(CLEAVE_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    *bytes = (byte_view){start, (uint64_t)facts.st_size};
    return CLEAVE_OK;
}

cleave_status file_map(const char *path, byte_view *bytes)
{
    /* Opening a pipe would otherwise wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        int cause = errno;
        return FAIL(cause == ENOENT ? CLEAVE_ERROR_NOT_FOUND : CLEAVE_ERROR_SYSTEM,
                    "cannot read %s: %s", path, strerror(cause));
    }
    cleave_status status = map_open_file(descriptor, path, bytes);
    close(descriptor);
    return status;
}

void file_unmap(byte_view bytes)
{
    if (bytes.start)
        munmap((void *)bytes.start, bytes.size);
}
