#include "api/transfer.h"

#include <inttypes.h>

static cleave_status check_partner(const cleave_array *array, const cleave_reduce_desc *desc)
{
    const exec_array *first = &array->base;
    if ((desc->operation == CLEAVE_REDUCE_DOT) != (desc->other != NULL))
        return FAIL(
            CLEAVE_ERROR_ARGUMENT,
            "a reduction of `%s` takes an `other` array if it is CLEAVE_REDUCE_DOT, and only then",
            first->label);
    if (!desc->other)
        return CLEAVE_OK;
    const exec_array *second = &desc->other->base;
    TRY(check_alike(array, desc->other));
    if (memcmp(first->layout.shape, second->layout.shape, sizeof first->layout.shape) != 0)
        return FAIL(CLEAVE_ERROR_ARGUMENT, "`%s` and `%s` differ in shape", first->label,
                    second->label);
    return check_cut_alike(first, second);
}

static cleave_status check(const cleave_array *array, const cleave_reduce_desc *desc)
{
    const exec_array *first = &array->base;
    if (desc->operation < CLEAVE_REDUCE_SUM || desc->operation > CLEAVE_REDUCE_DOT ||
        desc->type < CLEAVE_FLOAT32 || desc->type > CLEAVE_UINT64)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "a reduction of `%s` has the operation %d and the type %d, but needs a "
                    "cleave_reduction and a cleave_number",
                    first->label, (int)desc->operation, (int)desc->type);
    if (first->layout.element_size % reduce_number_bytes(desc->type))
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`%s` has elements of %" PRIu64
                    " bytes, which do not divide into numbers of %u",
                    first->label, first->layout.element_size, reduce_number_bytes(desc->type));
    return check_partner(array, desc);
}

static cleave_status enqueue(cleave_array *array, const cleave_reduce_desc *desc,
                             cleave_result *result, call_ticket *stub)
{
    TRY(check(array, desc));
    cleave_array *other = desc->other ? desc->other : array;
    /* Tiles cannot move, so the whole array comes to them. */
    cleave_array *first = other->base.layout.tiles ? other : array;
    cleave_array *second = first == array ? other : array;
    transfer_request request;
    transfer_request beside;
    TRY(transfer_begin(TRANSFER_REDUCE, first, desc->box, &request));
    TRY(transfer_begin(TRANSFER_REDUCE, second, desc->box, &beside));
    request.other = beside.box;
    exec_call call = {.reduction = &(reduction_call){desc->operation, desc->type, result},
                      .details = (uint64_t)desc->operation << 8 | desc->type};
    return transfer_submit(first, second, &request, &call, stub);
}

cleave_status cleave_array_reduce_sized(cleave_array *array, const cleave_reduce_desc *desc,
                                        size_t desc_size, cleave_result *result)
{
    REQUIRE(array);
    REQUIRE(desc);
    REQUIRE(result);
    OBSERVE_CALL(&array->context->core, "reduce", array->base.label);
    cleave_reduce_desc wish;
    TRY(read_sized(&wish, sizeof wish, desc, desc_size, "cleave_reduce_desc"));
    call_ticket stub = ticket_or_block(wish.ticket);
    TRY(context_enter(array->context));
    return finish_call(&stub, context_leave(array->context, enqueue(array, &wish, result, &stub)));
}
