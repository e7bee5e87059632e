/* NVIDIA does not document this layout. It is what nvcc 12 and 13 write. */
#include "fatbin/image.h"

#include "base/error.h"
#include "ptx/module.h"

#include <lz4.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ONE_ARCHITECTURE = 0x100000,
    FLAG_ONE_FAMILY = 0x200000,
    LZ4_GREATEST_RATIO = 255,
};

typedef struct image_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t entries_size;
} image_header;

typedef struct entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t packed_size;
    uint32_t options_place; /* of an options_place, in the header */
    uint16_t minor_version, major_version;
    uint32_t architecture;
    uint32_t name_offset, name_size;
    uint64_t flags;
    uint64_t obfuscation;
    uint64_t unpacked_size;
} entry_header;

typedef struct options_place {
    uint32_t offset, size;
} options_place;

static cleave_status damaged(const char *what)
{
    return FAIL(CLEAVE_ERROR_ARGUMENT, "a fat binary is damaged: %s", what);
}

static cleave_status read_options(byte_view header, uint32_t place_offset, byte_view *options)
{
    options_place place;
    if (place_offset && !(view_read(header, place_offset, &place, sizeof place) &&
                          view_part(header, place.offset, place.size, options)))
        return damaged("an entry's options lie outside its header");
    return CLEAVE_OK;
}

/* Takes an entry off the front of `rest`. */
static cleave_status take_entry(byte_view *rest, image_entry *entry)
{
    entry_header header;
    byte_view header_bytes;
    *entry = (image_entry){0};
    if (!view_read(*rest, 0, &header, sizeof header) || header.header_size < sizeof header ||
        !view_part(*rest, 0, header.header_size, &header_bytes) ||
        !view_part(*rest, header.header_size, header.padded_size, &entry->payload))
        return damaged("an entry does not fit in it");
    *rest = view_from(*rest, header.header_size + header.padded_size);
    entry->kind = header.kind;
    if (header.kind != ENTRY_PTX && header.kind != ENTRY_MACHINE_CODE)
        return CLEAVE_OK;
    entry->architecture = header.architecture;
    if (header.flags & (FLAG_ONE_ARCHITECTURE | FLAG_ONE_FAMILY))
        entry->suffix[0] = header.flags & FLAG_ONE_ARCHITECTURE ? 'a' : 'f';
    entry->unpacked_size = header.padded_size;
    if (header.flags & (FLAG_LZ4 | FLAG_ZSTD)) {
        entry->packing = header.flags & FLAG_ZSTD ? PACKED_BY_ZSTD : PACKED_BY_LZ4;
        entry->unpacked_size = header.unpacked_size;
        if (!view_part(entry->payload, 0, header.packed_size, &entry->payload))
            return damaged("an entry's compressed bytes do not fit in it");
    }
    return header.kind == ENTRY_PTX
               ? read_options(header_bytes, header.options_place, &entry->options)
               : CLEAVE_OK;
}

static bool compiles_for(const image_entry *entry, image_targets targets)
{
    if (entry->architecture > targets.oldest)
        return false;
    if (entry->suffix[0] == 'a')
        return entry->architecture == targets.newest;
    return !entry->suffix[0] || entry->architecture / 10 == targets.newest / 10;
}

/* Higher is better, and 0 is of no use. As the driver does, it prefers the newer and then the more
 * specific. The interpreter knows fewer of the newest instructions, so past its own architecture
 * it prefers the opposite. */
static uint64_t merit(const image_entry *entry, image_targets targets)
{
    const uint64_t middle = (uint64_t)1 << 40;
    uint64_t specificity = entry->suffix[0] == 'a' ? 2 : entry->suffix[0] == 'f';
    uint64_t novelty = (uint64_t)entry->architecture * 3 + specificity;
    if (entry->kind != ENTRY_PTX)
        return 0;
    if (compiles_for(entry, targets))
        return middle + novelty;
    return targets.are_interpreted ? middle - novelty : 0;
}

static void consider(image *found, const image_entry *entry, image_targets targets)
{
    if (merit(entry, targets) > merit(&found->ptx, targets))
        found->ptx = *entry;
    if (entry->kind == ENTRY_PTX &&
        (!found->oldest_ptx.kind || entry->architecture < found->oldest_ptx.architecture))
        found->oldest_ptx = *entry;
    if (entry->kind == ENTRY_MACHINE_CODE && !found->machine_code.kind)
        found->machine_code = *entry;
    found->has_lto |= entry->kind == ENTRY_LTO;
}

cleave_status image_read(byte_view bytes, image_targets targets, image *found)
{
    image_header header;
    byte_view rest;
    if (!view_read(bytes, 0, &header, sizeof header) || header.magic != IMAGE_MAGIC)
        return damaged("it does not start as one does");
    if (header.version != 1)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "a fat binary has the unknown version %u",
                    header.version);
    if (header.header_size < sizeof header ||
        !view_part(bytes, header.header_size, header.entries_size, &rest))
        return damaged("it claims more bytes than there are");
    *found = (image){.start = bytes.start, .size = header.header_size + header.entries_size};
    while (rest.size) {
        image_entry entry;
        TRY(take_entry(&rest, &entry));
        consider(found, &entry, targets);
    }
    return CLEAVE_OK;
}

static bool size_is_plausible(const image_entry *entry)
{
    if (entry->packing == PACKED_BY_LZ4)
        return entry->payload.size <= LZ4_MAX_INPUT_SIZE &&
               entry->unpacked_size <= entry->payload.size * LZ4_GREATEST_RATIO;
    if (entry->packing == PACKED_PLAINLY)
        return true;
    uint64_t stated = ZSTD_getFrameContentSize(entry->payload.start, entry->payload.size);
    return stated == entry->unpacked_size || stated == ZSTD_CONTENTSIZE_UNKNOWN;
}

static bool unpack_into(const image_entry *entry, char *room)
{
    byte_view from = entry->payload;
    size_t size = entry->unpacked_size;
    if (entry->packing == PACKED_BY_ZSTD)
        return ZSTD_decompress(room, size, from.start, from.size) == size;
    if (entry->packing == PACKED_BY_LZ4)
        return LZ4_decompress_safe((const char *)from.start, room, (int)from.size, (int)size) ==
               (int)size;
    return view_read(from, 0, room, size);
}

cleave_status entry_unpack(const image_entry *entry, char **unpacked)
{
    if (entry->unpacked_size > PTX_MAX_TEXT_BYTES)
        return FAIL(CLEAVE_ERROR_LIMIT, "an entry of a fat binary has %s, past the limit of %s",
                    bytes_in_words(entry->unpacked_size).text,
                    bytes_in_words(PTX_MAX_TEXT_BYTES).text);
    if (!size_is_plausible(entry))
        return damaged("an entry's size does not match its compressed bytes");
    char *room = malloc(entry->unpacked_size + 1);
    if (!room)
        return FAIL_NO_HOST_MEMORY();
    if (!unpack_into(entry, room)) {
        free(room);
        return damaged("an entry does not decompress");
    }
    room[entry->unpacked_size] = '\0';
    *unpacked = room;
    return CLEAVE_OK;
}

image_lack image_describe_lack(const image *found)
{
    image_lack lack = {"has no PTX"};
    if (found->oldest_ptx.kind)
        snprintf(lack.text, sizeof lack.text, "has PTX for sm_%u%s, but none for these GPUs",
                 found->oldest_ptx.architecture, found->oldest_ptx.suffix);
    else if (found->has_lto)
        lack = (image_lack){"has code for link-time optimisation, but no PTX"};
    return lack;
}
