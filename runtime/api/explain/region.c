/* A region of an array in planes, rows and columns. */
#include "api/explain/slabs.h"
#include "api/explain/words.h"

#include "base/numbers.h"
#include "compile/text.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_PRODUCTS = 48,
    MOST_PRODUCTS_LISTED = 3,
    /* A box this full says more than its parts would: a stencil's reads lack only their corners. */
    NEARLY_FULL_PERCENT = 90,
};

static const size_t ATTEMPT_BYTES = 16 * MIB;

/* Every cell whose column, row and plane are in these sets. */
typedef struct product {
    region along[3];
} product;

typedef struct subject {
    const array_layout *layout;
    region bytes;
    numbering axes[3];
    uint64_t slabs[3]; /* the cells in a step along each axis */
    int outermost;

    arena memory; /* of one attempt */
    ARENA_LIST(product) products;
} subject;

/* The region in cells, unless it cuts through some. */
static bool find_cells(subject *what, region *cells)
{
    uint64_t size = what->layout->element_size;
    *cells = slabs_touched(&what->memory, what->bytes, size);
    return !what->memory.failed && region_bytes(*cells) * size == region_bytes(what->bytes);
}

/* Groups the slabs along an axis by their sections, and goes on into each section. */
static void take_apart(subject *what, region cells, int axis, product outer)
{
    arena *memory = &what->memory;
    uint64_t slab = what->slabs[axis];
    if (axis == 0) {
        outer.along[0] = cells;
        ARENA_PUSH(memory, &what->products, outer);
        memory->failed |= what->products.count > MOST_PRODUCTS;
        return;
    }
    for (region left = slabs_touched(memory, cells, slab);
         !region_is_empty(left) && !memory->failed;
         left = region_subtract(memory, left, outer.along[axis])) {
        region section = slabs_section(memory, cells, slab, region_hull(left).start);
        region model = slabs_repeated(memory, section, slab, what->axes[axis].count);
        region unlike =
            region_union(memory, slabs_touched(memory, region_subtract(memory, cells, model), slab),
                         slabs_touched(memory, region_subtract(memory, model, cells), slab));
        outer.along[axis] = region_subtract(memory, left, unlike);
        take_apart(what, section, axis - 1, outer);
    }
}

static bool find_products(subject *what)
{
    region cells;
    if (what->outermost == 0 && !what->layout->tiles)
        return false;
    if (!find_cells(what, &cells))
        return false;
    take_apart(what, cells, 2, (product){0});
    return !what->memory.failed;
}

static bool spans_the_array(const subject *what, region numbers, int axis)
{
    span hull = region_hull(numbers);
    uint64_t size = what->layout->shape[axis];
    return (int64_t)hull.start == -what->axes[axis].first && hull.end - hull.start == size &&
           region_bytes(numbers) == size;
}

/* "" for all of the array, and NULL if an axis has no short phrase. */
static const char *product_in_words(subject *what, const product *cells)
{
    const char *text = "";
    for (int axis = 2; axis >= 0; axis--) {
        if (spans_the_array(what, cells->along[axis], axis))
            continue;
        const char *part = numbers_in_words(&what->memory, cells->along[axis], &what->axes[axis]);
        if (!part)
            return NULL;
        text = text_format(&what->memory, "%s%s%s", text, *text ? ", " : "", part);
    }
    return text;
}

/* The least product round the region that has a phrase. */
static product cover_of(subject *what)
{
    arena *memory = &what->memory;
    product cover = {0};
    for (int axis = 0; axis < 3; axis++) {
        region *numbers = &cover.along[axis];
        for (size_t i = 0; i < what->products.count; i++)
            *numbers = region_union(memory, *numbers, what->products.items[i].along[axis]);
        span hull = region_hull(*numbers);
        if (!numbers_in_words(memory, *numbers, &what->axes[axis]))
            *numbers = region_of_span(memory, hull.start, hull.end);
    }
    return cover;
}

static uint64_t bytes_of(const subject *what, const product *cells)
{
    return what->layout->element_size * region_bytes(cells->along[0]) *
           region_bytes(cells->along[1]) * region_bytes(cells->along[2]);
}

/* The share is rounded down, so that a box with a hole never passes for full. */
static const char *share_in_words(subject *what, const product *cover)
{
    const char *whole = product_in_words(what, cover);
    uint64_t bytes = region_bytes(what->bytes);
    uint64_t room = bytes_of(what, cover);
    if (!whole || !room)
        return NULL;
    if (bytes == room)
        return *whole ? whole : "all";
    unsigned permille = (unsigned)(bytes * 1000 / room);
    return text_format(&what->memory, "%s%g%% of %s", permille ? "" : "under ",
                       (permille ? permille : 1) / 10.0, *whole ? whole : "the array");
}

static const char *as_boxes(subject *what)
{
    if (!find_products(what))
        return NULL;
    product cover = cover_of(what);
    if (region_bytes(what->bytes) * 100 >= bytes_of(what, &cover) * NEARLY_FULL_PERCENT)
        return share_in_words(what, &cover);
    if (what->products.count > MOST_PRODUCTS_LISTED)
        return NULL;
    const char *text = "";
    for (size_t i = 0; i < what->products.count; i++) {
        const char *part = product_in_words(what, &what->products.items[i]);
        if (!part)
            return NULL;
        text = text_format(&what->memory, "%s%s%s", text, i ? "; " : "", part);
    }
    return text;
}

/* Offsets in a tiled array count its ghosts too, and would mean nothing to the reader. */
static const char *in_memory_order(subject *what)
{
    const array_layout *layout = what->layout;
    uint64_t bytes = layout_bytes(layout);
    region cells;
    if (layout->tiles || !find_cells(what, &cells))
        return NULL;
    if (region_bytes(what->bytes) == bytes)
        return "all";
    const char *noun = layout->element_size > 1 || what->outermost ? "element" : "byte";
    return numbers_in_words(&what->memory, cells,
                            &(numbering){noun, 0, bytes / layout->element_size});
}

static const char *as_bytes(subject *what)
{
    if (what->layout->tiles)
        return NULL;
    return numbers_in_words(&what->memory, what->bytes,
                            &(numbering){"byte", 0, layout_bytes(what->layout)});
}

static const char *as_share_of_box(subject *what)
{
    if (!find_products(what))
        return NULL;
    product cover = cover_of(what);
    return share_in_words(what, &cover);
}

/* This one costs the same for any region. */
static const char *as_share_of_slabs(subject *what)
{
    span hull = region_hull(what->bytes);
    uint64_t slab = what->slabs[what->outermost] * what->layout->element_size;
    product cover;
    for (int axis = 0; axis < 3; axis++)
        cover.along[axis] =
            axis == what->outermost
                ? region_of_span(&what->memory, hull.start / slab, divide_up(hull.end, slab))
                : region_of_span(&what->memory, 0, what->axes[axis].count);
    return share_in_words(what, &cover);
}

static subject subject_of(const array_layout *layout, region bytes)
{
    static const char *const nouns[] = {"column", "row", "plane"};
    subject what = {.layout = layout, .bytes = bytes, .memory.limit = ATTEMPT_BYTES};
    cell_box space = layout_space(layout);
    uint64_t slab = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t count = (uint64_t)(space.high[axis] - space.low[axis]);
        what.axes[axis] = (numbering){nouns[axis], space.low[axis], count};
        what.slabs[axis] = slab;
        what.outermost = count > 1 ? axis : what.outermost;
        slab *= count;
    }
    if (what.outermost == 0)
        what.axes[0].noun = layout->element_size > 1 ? "element" : "byte";
    return what;
}

region_words region_in_words(const array_layout *layout, region bytes)
{
    static const char *(*const attempts[])(subject *) = {as_boxes, in_memory_order, as_bytes,
                                                         as_share_of_box, as_share_of_slabs};
    if (region_is_empty(bytes))
        return (region_words){"nothing"};
    region_words words = {"some of the array"};
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(attempts); i++) {
        subject what = subject_of(layout, bytes);
        const char *text = attempts[i](&what);
        found = text && !what.memory.failed && strlen(text) < sizeof words.text;
        if (found)
            snprintf(words.text, sizeof words.text, "%s", text);
        arena_release(&what.memory);
    }
    return words;
}
