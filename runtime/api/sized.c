/* Structs that cross the API may be shorter or longer than ours, as the caller's headers differ. */
#include "api/objects.h"

#include "base/numbers.h"

#include <cleave/version.h>

#include <string.h>

cleave_status read_sized(void *ours, size_t our_size, const void *theirs, size_t their_size,
                         const char *name)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return CLEAVE_OK;
    for (size_t i = our_size; i < their_size; i++)
        if (((const unsigned char *)theirs)[i])
            return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                        "the %s sets a field that cleave %s does not know: update the library",
                        name, cleave_version());
    memcpy(ours, theirs, min_u64(our_size, their_size));
    return CLEAVE_OK;
}

void write_sized(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, min_u64(our_size, their_size));
}
