#include "api/sized.h"

#include "base/error.h"
#include "base/numbers.h"

#include <cleave/version.h>

#include <string.h>

cleave_status check_unknown_fields(const void *bytes, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (((const unsigned char *)bytes)[i])
            return FAIL(CLEAVE_ERROR_UNSUPPORTED,
                        "the %s sets a field that cleave %s does not know: update the library",
                        name, cleave_version());
    return CLEAVE_OK;
}

cleave_status read_sized(void *ours, size_t our_size, const void *theirs, size_t their_size,
                         const char *name)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return CLEAVE_OK;
    const size_t known = min_u64(our_size, their_size);
    memcpy(ours, theirs, known);
    return check_unknown_fields((const char *)theirs + known, their_size - known, name);
}

void write_sized(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, min_u64(our_size, their_size));
}
