/* One fat binary: a translation unit's device code, in an entry for each form and architecture. */
#ifndef FATBIN_IMAGE_H
#define FATBIN_IMAGE_H

#include "fatbin/bytes.h"

#include <cleave/status.h>

#define IMAGE_MAGIC 0xBA55ED50U

enum {
    ENTRY_PTX = 1,
    ENTRY_MACHINE_CODE = 2,
    ENTRY_LTO = 8,
};

typedef enum entry_packing {
    PACKED_PLAINLY,
    PACKED_BY_LZ4,
    PACKED_BY_ZSTD,
} entry_packing;

typedef struct image_entry {
    uint32_t kind; /* 0 for no entry */
    uint32_t architecture;
    char suffix[2]; /* "a" for that architecture alone, "f" for its family, or empty */
    entry_packing packing;
    byte_view payload;
    uint64_t unpacked_size;
    byte_view options; /* for the assembler, as on its command line */
} image_entry;

/* The devices that must all run the code. */
typedef struct image_targets {
    uint32_t oldest, newest;
    bool are_interpreted; /* then any PTX will do, but that for `oldest` is best */
} image_targets;

typedef struct image {
    const void *start;
    uint64_t size;
    image_entry ptx; /* the best that the targets can compile */
    image_entry oldest_ptx;
    image_entry machine_code; /* the first */
    bool has_lto;
} image;

/* Reads the headers of the fat binary with which `bytes` starts. */
cleave_status image_read(byte_view bytes, image_targets targets, image *found);

/* An entry's bytes and a zero after them, for the caller to free. */
cleave_status entry_unpack(const image_entry *entry, char **unpacked);

typedef struct image_lack {
    char text[96];
} image_lack;

/* Where `ptx` is no entry, a phrase for what there is instead, such as "has no PTX". */
image_lack image_describe_lack(const image *found);

#endif
