#include "api/balance/balance.h"

#include "api/launch/payoff.h"
#include "api/resting.h"
#include "base/numbers.h"
#include "plan/tiles.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static cleave_status read_layout(const cleave_array_desc *desc, const char *label,
                                 array_layout *layout)
{
    const uint64_t *shape = desc->shape;
    if (shape[0] == 0 || (shape[1] == 0 && shape[2] != 0))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` has the shape {%" PRIu64 ", %" PRIu64 ", %" PRIu64
                    "}, but only the last axes may be left 0, and not the first",
                    label, shape[0], shape[1], shape[2]);
    if (shape[1] && !desc->element_size)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` has rows, so it needs an element_size", label);
    layout->element_size = max_u64(desc->element_size, 1);
    uint64_t bytes = layout->element_size;
    bool overflow = false;
    for (int axis = 0; axis < 3; axis++) {
        layout->shape[axis] = max_u64(shape[axis], 1);
        overflow |= __builtin_mul_overflow(bytes, layout->shape[axis], &bytes);
    }
    if (overflow || bytes > CLEAVE_MAX_ARRAY_BYTES)
        return FAIL(CLEAVE_ERROR_LIMIT,
                    "`%s` has %" PRIu64 " x %" PRIu64 " x %" PRIu64 " elements of %" PRIu64
                    " bytes, but an array may have at most %s",
                    label, layout->shape[0], layout->shape[1], layout->shape[2],
                    layout->element_size, bytes_in_words(CLEAVE_MAX_ARRAY_BYTES).text);
    return CLEAVE_OK;
}

static uint64_t total_capacity(const engine *core)
{
    uint64_t bytes = 0;
    const roster_entry *end = core->members.entries + core->partition_count;
    uint64_t left = 0; /* of the device */
    for (const roster_entry *entry = core->members.entries; entry < end; entry++) {
        left = entry->is_first_on_device ? entry->device.memory_bytes : left;
        const uint64_t taken = min_u64(left, entry->capacity_bytes);
        bytes += taken;
        left -= taken;
    }
    return bytes;
}

uint64_t cleave_context_capacity(const cleave_context *context)
{
    return context ? total_capacity(&context->core) : 0;
}

static cleave_status open_with_edges_of(cleave_array *array, const cleave_array *model,
                                        uint32_t holders)
{
    void *const *edges = model->edge_constants;
    return array_open(
        &array->context->core, &array->base,
        &(array_origin){.holders = holders, .constants = {edges[0], edges[1], edges[2]}});
}

/* A large array costs only addresses until it is written, so one that is only explained need not
 * fit. */
static cleave_status open_array(cleave_array *array, const cleave_array_desc *desc,
                                size_t tile_desc_size, bool must_fit)
{
    engine *core = &array->context->core;
    char *label = array->base.label;
    TRY(failure_status(&core->trouble));
    uint64_t number = ++array->context->arrays_created;
    if (desc->label)
        snprintf(label, ARRAY_LABEL_BYTES, "%s", desc->label);
    else
        snprintf(label, ARRAY_LABEL_BYTES, "array %" PRIu64, number);
    TRY(read_layout(desc, label, &array->base.layout));
    uint64_t bytes = layout_bytes(&array->base.layout);
    const bool fits = bytes <= total_capacity(core);
    if (must_fit && !fits)
        return FAIL(CLEAVE_ERROR_MEMORY, "`%s` needs %s, but %s can hold %s in all", label,
                    bytes_in_words(bytes).text, core->chosen.description,
                    bytes_in_words(total_capacity(core)).text);
    cleave_tile_desc tiles;
    TRY_READ_DESC(cleave_tile_desc, &tiles, desc->tiles, tile_desc_size);
    if (fits)
        TRY(balance_expect_array(array->context, bytes));
    if (desc->tiles)
        TRY(array_choose_tiles(array, &tiles));
    TRY(open_with_edges_of(array, array,
                           !desc->tiles && payoff_starts_on_the_first(array->context, bytes)));
    array->context->array_bytes += bytes;
    if (!desc->tiles)
        resting_add(array);
    return CLEAVE_OK;
}

static void forget(cleave_array *array)
{
    for (int axis = 0; axis < 3; axis++)
        free(array->edge_constants[axis]);
    free((void *)array->base.layout.tiles);
    free(array);
}

cleave_status array_create_helper(const cleave_array *owner, array_layout layout,
                                  cleave_array **helper)
{
    cleave_array *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_NO_HOST_MEMORY();
    *created = (cleave_array){.base.layout = layout, .context = owner->context, .is_helper = true};
    memcpy(created->base.label, owner->base.label, sizeof created->base.label);
    cleave_status status = open_with_edges_of(created, owner, 0);
    if (status == CLEAVE_OK)
        *helper = created;
    else
        forget(created);
    return status;
}

static cleave_status create(cleave_context *context, const cleave_array_desc *desc,
                            size_t desc_size, size_t tile_desc_size, bool must_fit,
                            cleave_array **array)
{
    REQUIRE(context);
    REQUIRE(desc);
    REQUIRE(array);
    cleave_array_desc wish;
    TRY(read_sized(&wish, sizeof wish, desc, desc_size, "cleave_array_desc"));
    if (wish.tiles && !must_fit)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "tiles have their memory from the start: use cleave_array_create");
    OBSERVE_CALL(&context->core, "create array", wish.label);
    TRY(context_enter(context));
    cleave_array *created = calloc(1, sizeof *created);
    if (!created)
        return context_leave(context, FAIL_NO_HOST_MEMORY());
    created->context = context;
    cleave_status status = open_array(created, &wish, tile_desc_size, must_fit);
    if (status == CLEAVE_OK)
        *array = created;
    else
        forget(created);
    return context_leave(context, status);
}

cleave_status cleave_array_create_sized(cleave_context *context, const cleave_array_desc *desc,
                                        size_t desc_size, size_t tile_desc_size,
                                        cleave_array **array)
{
    return create(context, desc, desc_size, tile_desc_size, true, array);
}

cleave_status cleave_explain_array_sized(cleave_context *context, const cleave_array_desc *desc,
                                         size_t desc_size, cleave_array **array)
{
    return create(context, desc, desc_size, 0, false, array);
}

void array_free(cleave_array *array)
{
    engine *core = &array->context->core;
    /* The program's stream may be gone by now, but not its work. */
    if (array->base.lent_for && !array->is_helper)
        engine_settle(core, array->lent_on->index, array->lent_on->index + 1);
    if (array->set_aside)
        array_free(array->set_aside);
    if (array->packed)
        array_free(array->packed);
    if (!array->is_helper && !array->is_variable)
        array->context->array_bytes -= layout_bytes(&array->base.layout);
    resting_remove(array);
    array_close(core, &array->base);
    forget(array);
}

void cleave_array_destroy(cleave_array *array)
{
    if (!array || array->is_variable)
        return;
    cleave_context *context = array->context;
    OBSERVE_CALL(&context->core, "destroy array", NULL);
    if (!context_enter_or_warn(context, "cleave_array_destroy"))
        return;
    array_free(array);
    context_leave(context, CLEAVE_OK);
}

void cleave_array_recycle(cleave_array *array)
{
    if (!array || array->is_variable ||
        !context_enter_or_warn(array->context, "cleave_array_recycle"))
        return;
    cleave_context *context = array->context;
    if (array->base.layout.tiles || array->base.lent_for || array->set_aside) {
        array_free(array);
    } else {
        context->array_bytes -= layout_bytes(&array->base.layout);
        resting_remove(array);
        array_close_to_spares(&context->core, &array->base);
        forget(array);
    }
    context_leave(context, CLEAVE_OK);
}

cleave_status cleave_array_describe_sized(const cleave_array *array, cleave_array_info *info,
                                          size_t info_size)
{
    REQUIRE(array);
    REQUIRE(info);
    const array_layout *layout = &array->base.layout;
    cleave_array_info found = {.label = array->base.label,
                               .shape = {layout->shape[0], layout->shape[1], layout->shape[2]},
                               .element_size = layout->element_size,
                               .bytes = layout_bytes(layout),
                               .address = pointer_at(array_address(&array->base))};
    for (int axis = 0; layout->tiles && axis < 3; axis++)
        found.parts[axis] = (uint64_t)layout->tiles->parts[axis];
    write_sized(info, info_size, &found, sizeof found);
    return CLEAVE_OK;
}

cleave_status cleave_array_find(cleave_context *context, const void *address, cleave_array **array,
                                uint64_t *byte_offset)
{
    REQUIRE(context);
    REQUIRE(array);
    TRY(context_enter(context));
    exec_array *found = array_at(&context->core, address_of(address), false);
    if (!found || ((cleave_array *)found)->is_helper)
        return context_leave(
            context, FAIL(CLEAVE_ERROR_NOT_FOUND, "the address %p is in no array", address));
    *array = (cleave_array *)found;
    if (byte_offset)
        *byte_offset = address_of(address) - array_address(found);
    return context_leave(context, CLEAVE_OK);
}

cleave_status check_alike(const cleave_array *a, const cleave_array *b)
{
    if (a->context != b->context)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` and `%s` belong to different contexts",
                    a->base.label, b->base.label);
    if (a->base.layout.element_size != b->base.layout.element_size)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` has elements of %" PRIu64 " bytes, but `%s` has elements of %" PRIu64,
                    a->base.label, a->base.layout.element_size, b->base.label,
                    b->base.layout.element_size);
    return CLEAVE_OK;
}

cleave_status check_cut_alike(const exec_array *a, const exec_array *b)
{
    if (a->layout.tiles && b->layout.tiles && !tiles_cut_alike(a->layout.tiles, b->layout.tiles))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` and `%s` are not cut alike: create one with .cut_like set to the other",
                    a->label, b->label);
    return CLEAVE_OK;
}

cleave_box public_box(cell_box box)
{
    cleave_box result;
    for (int axis = 0; axis < 3; axis++) {
        result.origin[axis] = box.low[axis];
        result.size[axis] = box.high[axis] - box.low[axis];
    }
    return result;
}

cleave_status read_box(const cleave_array *array, const cleave_box *given, cell_box *box)
{
    const uint64_t *shape = array->base.layout.shape;
    for (int axis = 0; axis < 3; axis++) {
        int64_t size = given->size[axis];
        if (size < 0)
            return FAIL(CLEAVE_ERROR_ARGUMENT, "a box of `%s` has the size %" PRId64 " along %c",
                        array->base.label, size, axis_name(axis));
        bool lacks_axis = axis > 0 && shape[axis] == 1 && shape[2] == 1;
        box->low[axis] = given->origin[axis];
        if (__builtin_add_overflow(box->low[axis], size == 0 && lacks_axis ? 1 : size,
                                   &box->high[axis]))
            box->high[axis] = INT64_MAX;
    }
    return CLEAVE_OK;
}
