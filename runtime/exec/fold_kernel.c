#include "exec/fold_kernel.h"

#include "backend/transfer_items.h"
#include "base/error.h"
#include "base/numbers.h"
#include "fold_ptx.h"

static const char KERNEL_NAME[] = "cleave_fold";

cleave_status fold_kernel_open(fold_kernel *self, const backend *ops, backend_port *port)
{
    *self = (fold_kernel){.ops = ops, .port = port};
    module_source source = {
        .ptx = fold_ptx, .label = "loading cleave's kernel for atomics", .any_kernel = KERNEL_NAME};
    TRY(ops->module_load(port, &source, &self->module));
    kernel_limits limits;
    cleave_status status =
        ops->module_kernel(port, self->module, KERNEL_NAME, &self->kernel, &limits);
    if (status != CLEAVE_OK)
        fold_kernel_close(self);
    return status;
}

void fold_kernel_close(fold_kernel *self)
{
    if (self->module)
        self->ops->module_unload(self->module);
    *self = (fold_kernel){0};
}

typedef struct fold_launch {
    const strided_copy *copies;
    size_t count;
} fold_launch;

static bool lies_within(const strided_copy *copy, const strided_end *end,
                        const interpreter_access *access, interpreter_window *hull)
{
    *hull = (interpreter_window){end->start, end->start + copy->run};
    for (int level = 0; level < STRIDED_LEVELS; level++) {
        int64_t reach = end->stride[level] * (int64_t)(copy->count[level] - 1);
        *(reach < 0 ? &hull->low : &hull->high) += (uint64_t)reach;
    }
    return access->address >= hull->low && access->address + access->bytes <= hull->high;
}

static cleave_status allow(void *user, const interpreter_access *access, interpreter_window *window)
{
    const fold_launch *work = user;
    for (const strided_copy *copy = work->copies; copy < work->copies + work->count; copy++)
        if (lies_within(copy, &copy->to, access, window) ||
            (access->kind == INTERPRETER_READ && lies_within(copy, &copy->from, access, window)))
            return CLEAVE_OK;
    return FAIL(CLEAVE_ERROR_KERNEL, "the combining of atomics reached outside its memory");
}

fold_batch fold_batch_for(atomic_kind kind, const strided_copy *copies, size_t count)
{
    fold_batch batch = {.identity = atomic_identity(kind), .kind = kind};
    for (size_t i = 0; i < count; i++)
        transfer_batch_put_in_units(&batch.copies, i, &copies[i], atomic_type_bytes(kind.type));
    return batch;
}

cleave_status fold_kernel_enqueue(const fold_kernel *self, backend_stream *stream, atomic_kind kind,
                                  const strided_copy *copies, size_t count)
{
    for (size_t first = 0; first < count; first += TRANSFER_BATCH_ITEMS) {
        fold_launch work = {copies + first, min_u64(count - first, TRANSFER_BATCH_ITEMS)};
        fold_batch batch = fold_batch_for(kind, work.copies, work.count);
        backend_launch launch = {.kernel = self->kernel,
                                 .grid = {batch.copies.items[work.count - 1].end_block, 1, 1},
                                 .block = {TRANSFER_THREADS, 1, 1},
                                 .parameters = (unsigned char *)&batch,
                                 .parameter_bytes = sizeof batch,
                                 .parameter_offsets = (const uint32_t[]){0},
                                 .parameter_count = 1,
                                 .guard = {allow, &work}};
        TRY(self->ops->launch(self->port, stream, &launch));
    }
    return CLEAVE_OK;
}
