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

static cleave_status add_image(unit_set *set, const void *start)
{
    loaded_place place;
    image entries;
    if (!loaded_find(start, &place))
        return FAIL(CLEAVE_ERROR_ARGUMENT, "a wrapper's fat binary lies outside the program");
    TRY(image_read(place.rest, set->targets, &entries));
    return units_add(set, &entries);
}

static cleave_status add_listed_images(unit_set *set, const void *list)
{
    loaded_place place;
    bool is_loaded = loaded_find(list, &place);
    for (uint64_t offset = 0;; offset += sizeof(void *)) {
        const void *start = NULL;
        if (!is_loaded || !view_read(place.rest, offset, &start, sizeof start))
            return FAIL(CLEAVE_ERROR_ARGUMENT, "a wrapper's list lies outside the program");
        if (!start)
            return CLEAVE_OK;
        TRY(add_image(set, start));
    }
}

cleave_status wrapper_read(const void *wrapper, unit_set *set)
{
    loaded_place place;
    wrapper_fields fields;
    if (!loaded_find(wrapper, &place) || !view_read(place.rest, 0, &fields, sizeof fields) ||
        fields.magic != WRAPPER_MAGIC)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "%p is not the wrapper of a fat binary in this program",
                    wrapper);
    if (fields.version != WRAPPER_OF_ONE_UNIT && fields.version != WRAPPER_OF_LINKED_UNITS)
        return FAIL(CLEAVE_ERROR_UNSUPPORTED, "a fat binary's wrapper has the unknown version %u",
                    fields.version);
    set->is_relocatable = fields.version == WRAPPER_OF_LINKED_UNITS;
    TRY(set->is_relocatable ? add_listed_images(set, fields.unit_images)
                            : add_image(set, fields.image));
    return units_separate(set);
}
