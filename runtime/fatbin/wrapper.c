#include "fatbin/wrapper.h"

#include "base/error.h"
#include "fatbin/loaded.h"

enum {
    WRAPPER_MAGIC = 0x466243B1,
    WRAPPER_OF_ONE_UNIT = 1,
    WRAPPER_OF_LINKED_UNITS = 2,
};

/* __fatBinC_Wrapper_t, in CUDA's fatbinary_section.h. */
typedef struct wrapper_fields {
    uint32_t magic, version;
    const void *image;
    const void *unit_images; /* ended by NULL */
} wrapper_fields;

_Static_assert(sizeof(wrapper_fields) == WRAPPER_BYTES, "wrappers lie end to end in a section");

static cleave_status read_fields(const void *wrapper, wrapper_fields *fields)
{
    loaded_place place;
    if (!loaded_find(wrapper, &place) || !view_read(place.rest, 0, fields, sizeof *fields) ||
        fields->magic != WRAPPER_MAGIC)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%p is not the wrapper of a fat binary in this program",
                    wrapper);
    if (fields->version != WRAPPER_OF_ONE_UNIT && fields->version != WRAPPER_OF_LINKED_UNITS)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "a fat binary's wrapper has the unknown version %u",
                    fields->version);
    return CLEAVE_OK;
}

/* The fat binary of one of its units, or NULL after the last. */
static cleave_status unit_image(const wrapper_fields *fields, uint64_t index, const void **start)
{
    loaded_place place;
    *start = index ? NULL : fields->image;
    if (fields->version == WRAPPER_OF_LINKED_UNITS &&
        !(loaded_find(fields->unit_images, &place) &&
          view_read(place.rest, index * sizeof *start, start, sizeof *start)))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a wrapper's list lies outside the program");
    return CLEAVE_OK;
}

cleave_status wrapper_image(const void *wrapper, const void **start)
{
    wrapper_fields fields;
    TRY(read_fields(wrapper, &fields));
    *start = fields.image;
    return CLEAVE_OK;
}

bool wrapper_holds(const void *wrapper, const void *start)
{
    wrapper_fields fields;
    const void *unit = NULL;
    if (read_fields(wrapper, &fields) != CLEAVE_OK)
        return false;
    for (uint64_t i = 0; unit_image(&fields, i, &unit) == CLEAVE_OK && unit; i++)
        if (unit == start)
            return true;
    return false;
}

cleave_status wrapper_read(const void *wrapper, unit_set *set)
{
    wrapper_fields fields;
    TRY(read_fields(wrapper, &fields));
    set->is_relocatable = fields.version == WRAPPER_OF_LINKED_UNITS;
    for (uint64_t i = 0;; i++) {
        const void *start = NULL;
        loaded_place place;
        image entries;
        TRY(unit_image(&fields, i, &start));
        if (!start)
            return units_separate(set);
        if (!loaded_find(start, &place))
            return FAIL(CLEAVE_ERROR_ARGUMENT, "a wrapper's fat binary lies outside the program");
        TRY(image_read(place.rest, set->targets, &entries));
        TRY(units_add(set, &entries));
    }
}
