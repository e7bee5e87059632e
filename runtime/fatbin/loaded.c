#include "fatbin/loaded.h"

#include "base/numbers.h"

#include <errno.h>
#include <link.h>

static int search_object(struct dl_phdr_info *object, size_t size, void *user)
{
    (void)size;
    loaded_place *place = user;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uint64_t offset = address_of(place->rest.start) - object->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && offset < segment->p_memsz) {
            place->rest.size = segment->p_memsz - offset;
            place->object = object->dlpi_name;
            place->bias = object->dlpi_addr;
            return 1;
        }
    }
    return 0;
}

bool loaded_find(const void *address, loaded_place *place)
{
    *place = (loaded_place){.rest.start = address};
    return dl_iterate_phdr(search_object, place) != 0;
}

const char *loaded_name(const loaded_place *place)
{
    const char *slash = strrchr(place->object, '/');
    if (slash)
        return slash + 1;
    return place->object[0] ? place->object : program_invocation_short_name;
}
