/* Arrays that need not fit. A large one costs only addresses until something is written to it. */
#include "api/objects.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>

static cleave_status open_unchecked(cleave_context *context, const cleave_array_desc *desc,
                                    cleave_array **array)
{
    TRY(failure_status(&context->core.trouble));
    cleave_array model = {.context = context};
    if (desc->label)
        snprintf(model.base.label, ARRAY_LABEL_BYTES, "%s", desc->label);
    else
        snprintf(model.base.label, ARRAY_LABEL_BYTES, "array %" PRIu64, context->arrays_created);
    array_layout layout = {.element_size = max_u64(desc->element_size, 1)};
    for (int axis = 0; axis < 3; axis++)
        layout.shape[axis] = max_u64(desc->shape[axis], 1);
    TRY(array_create_helper(&model, layout, array));
    (*array)->is_helper = false;
    return CLEAVE_OK;
}

cleave_status cleave_explain_array_sized(cleave_context *context, const cleave_array_desc *desc,
                                         size_t desc_size, cleave_array **array)
{
    REQUIRE(desc);
    cleave_array_desc wish;
    TRY(read_sized(&wish, sizeof wish, desc, desc_size, "cleave_array_desc"));
    if (wish.tiles)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "tiles have their memory from the start: use cleave_array_create");
    /* The ordinary call checks the shape before it looks for room. */
    cleave_status status = cleave_array_create(context, &wish, array);
    if (status != CLEAVE_ERROR_MEMORY)
        return status;
    TRY(context_enter(context));
    return context_leave(context, open_unchecked(context, &wish, array));
}
