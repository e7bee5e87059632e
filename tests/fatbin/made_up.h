/* Fat binaries and ELF objects that no compiler wrote, in the forms that nvcc 12 and 13 use. They
 * lie in the program's own data, as a wrapper's must, until made_up_reset. */
#ifndef TESTS_FATBIN_MADE_UP_H
#define TESTS_FATBIN_MADE_UP_H

#include "support/testing.h"

enum {
    KIND_PTX = 1,
    KIND_MACHINE_CODE = 2,
    KIND_LTO = 8,
    WITH_LZ4 = 0x2000,
    WITH_ZSTD = 0x8000,
    ONE_ARCHITECTURE = 0x100000,
    ONE_FAMILY = 0x200000,
};

/* Places in a fat binary, as far as its first entry. */
enum {
    AT_VERSION = 4,
    AT_ENTRIES_SIZE = 8,
    AT_HEADER_SIZE = 16 + 4,
    AT_PADDED_SIZE = 16 + 8,
    AT_PACKED_SIZE = 16 + 16,
    AT_OPTIONS_PLACE = 16 + 20,
    AT_UNPACKED_SIZE = 16 + 56,
    AT_OPTIONS_SIZE = 16 + 68,
};

typedef struct made_bytes {
    unsigned char *start;
    size_t size;
} made_bytes;

typedef struct made_entry {
    const char *ptx;       /* what follows the directives with which PTX starts */
    made_bytes code;       /* or these */
    uint16_t kind;         /* default: KIND_PTX */
    uint32_t architecture; /* default: 75 */
    uint32_t flags;
    const char *options;
} made_entry;

typedef struct made_wrapper {
    uint32_t magic, version;
    const void *image, *list;
} made_wrapper;

typedef struct made_program {
    const char *imports[4], *libraries[3], *own_name;
    made_bytes images[3], unlinked_images[3];
    const char *constants;
    bool has_wrappers;
} made_program;

void made_up_reset(void);

made_bytes made_image(const made_entry *entries, size_t count);
#define IMAGE(...)                          \
    made_image((made_entry[]){__VA_ARGS__}, \
               sizeof((made_entry[]){__VA_ARGS__}) / sizeof(made_entry))

made_wrapper *made_plain_wrapper(made_bytes image);
made_wrapper *made_linked_wrapper(const made_bytes *images, size_t count);

/* A GPU's ELF object, with one kernel or for NULL none. */
made_bytes made_machine_code(const char *kernel);
made_bytes made_executable(const made_program *program);

/* A kernel that stores a number in the int that its parameter points to. */
#define STORING(linkage, name, statements)                            \
    linkage                                                           \
        " .entry " name "(.param .u64 to)\n{\n"                       \
        ".reg .b32 %r; .reg .b64 %p; .reg .f32 %f;\n" statements "\n" \
        "ld.param.u64 %p, [to];\ncvta.to.global.u64 %p, %p;\nst.global.u32 [%p], %r;\nret;\n}\n"
#define KERNEL_OF(name, number) STORING(".visible", name, "mov.u32 %r, " #number ";")

/* Two units as -rdc leaves them, with every way in which one can need the other. */
extern const char first_linked_unit[], second_linked_unit[];

#endif
