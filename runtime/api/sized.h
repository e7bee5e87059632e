/* Structs that cross the API may be shorter or longer than ours, as the caller's headers differ. */
#ifndef API_SIZED_H
#define API_SIZED_H

#include <cleave/status.h>

#include <stddef.h>

/* Refuses bytes that are not zero: they are fields of a later version. */
cleave_status check_unknown_fields(const void *bytes, size_t count, const char *name);

#define CHECK_RESERVED(type, desc) \
    check_unknown_fields(&(desc)->reserved, sizeof((type *)0)->reserved, #type)

/* Copies a struct of the caller's size into one of ours, and back. `theirs` may be NULL to read. */
cleave_status read_sized(void *ours, size_t our_size, const void *theirs, size_t their_size,
                         const char *name);
void write_sized(void *theirs, size_t their_size, const void *ours, size_t our_size);

/* Reads a descriptor that has a `reserved` field, or returns the refusal. */
#define TRY_READ_DESC(type, ours, theirs, their_size)                   \
    do {                                                                \
        TRY(read_sized(ours, sizeof(type), theirs, their_size, #type)); \
        TRY(CHECK_RESERVED(type, ours));                                \
    } while (0)

#endif
