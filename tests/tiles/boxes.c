#include "tiles/boxes.h"

#include "driver/cuda_table.h"

#include <cleave/cuda.h>

int64_t box_cells(cleave_box box)
{
    return box.size[0] * box.size[1] * box.size[2];
}

point box_cell(cleave_box box, int64_t index)
{
    int64_t row = index / box.size[0];
    return (point){{box.origin[0] + index % box.size[0], box.origin[1] + row % box.size[1],
                    box.origin[2] + row / box.size[1]}};
}

int box_axes_outside(cleave_box box, point at)
{
    int count = 0;
    for (int axis = 0; axis < 3; axis++)
        count += at.on[axis] < box.origin[axis] || at.on[axis] >= box.origin[axis] + box.size[axis];
    return count;
}

bool box_holds(cleave_box outer, cleave_box inner)
{
    return box_cells(inner) == 0 ||
           (box_axes_outside(outer, box_cell(inner, 0)) == 0 &&
            box_axes_outside(outer, box_cell(inner, box_cells(inner) - 1)) == 0);
}

bool boxes_equal(cleave_box a, cleave_box b)
{
    return box_holds(a, b) && box_holds(b, a);
}

cleave_box box_with_margins(cleave_box box, const margins *around)
{
    if (box_cells(box) == 0)
        return box;
    for (int axis = 0; axis < 3; axis++) {
        box.origin[axis] -= around->before[axis];
        box.size[axis] += around->before[axis] + around->after[axis];
    }
    return box;
}

bool box_reaches(cleave_box box, const margins *around, point at)
{
    return box_axes_outside(box_with_margins(box, around), at) == 0 &&
           (!around->star || box_axes_outside(box, at) <= 1);
}

cleave_box box_random(test_rng *rng, const int64_t shape[3])
{
    cleave_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.size[axis] =
            test_random(rng) % 3 ? test_random_between(rng, 1, shape[axis]) : shape[axis];
        box.origin[axis] = test_random_between(rng, 0, shape[axis] - box.size[axis]);
    }
    return box;
}

void assert_boxes_cover_once(const cleave_box *boxes, size_t count, cleave_box all)
{
    for (size_t i = 0; i < count; i++)
        assert_true(box_holds(all, boxes[i]));
    for (int64_t cell = 0; cell < box_cells(all); cell++) {
        point at = box_cell(all, cell);
        int times = 0;
        for (size_t i = 0; i < count; i++)
            times += box_axes_outside(boxes[i], at) == 0;
        if (times != 1)
            fail_msg("cell (%ld, %ld, %ld) is in %d boxes", at.on[0], at.on[1], at.on[2], times);
    }
}

cleave_view view_packed(void *data, cleave_box box, size_t element_size)
{
    return (cleave_view){.data = data,
                         .row = box.size[0],
                         .plane = box.size[0] * box.size[1],
                         .origin = {box.origin[0], box.origin[1], box.origin[2]},
                         .size = {box.size[0], box.size[1], box.size[2]},
                         .element_size = (long long)element_size};
}

cleave_box view_box(const cleave_view *view)
{
    return (cleave_box){{view->origin[0], view->origin[1], view->origin[2]},
                        {view->size[0], view->size[1], view->size[2]}};
}

margins view_margins(const cleave_view *view)
{
    margins around = {0};
    memcpy(around.before, view->halo_before, sizeof around.before);
    memcpy(around.after, view->halo_after, sizeof around.after);
    return around;
}

uint8_t *view_cell(const cleave_view *view, point at)
{
    long long index = at.on[0] - view->origin[0] + (at.on[1] - view->origin[1]) * view->row +
                      (at.on[2] - view->origin[2]) * view->plane;
    return (uint8_t *)view->data + index * view->element_size;
}

cleave_view view_shifted(cleave_view view, point by)
{
    for (int axis = 0; axis < 3; axis++)
        view.origin[axis] -= by.on[axis];
    return view;
}

cleave_status view_copy(const cleave_part *part, const cleave_view *to, const cleave_view *from,
                        cleave_box box)
{
    size_t width = (size_t)(box.size[0] * to->element_size);
    size_t rows = (size_t)box.size[1];
    size_t to_pitch = rows > 1 ? (size_t)(to->row * to->element_size) : width;
    size_t from_pitch = rows > 1 ? (size_t)(from->row * from->element_size) : width;
    const cuda_table *simulated = test_simulated_cuda();
    __typeof__(cudaMemcpy2DAsync) *copy =
        simulated ? simulated->cudaMemcpy2DAsync : cudaMemcpy2DAsync;
    cudaError_t result = cudaSuccess;
    for (int64_t cell = 0; cell < box_cells(box) && result == cudaSuccess;
         cell += box.size[0] * box.size[1]) {
        uint8_t *target = view_cell(to, box_cell(box, cell));
        const uint8_t *source = view_cell(from, box_cell(box, cell));
        if (part && part->stream)
            result = copy(target, to_pitch, source, from_pitch, width, rows, cudaMemcpyDefault,
                          cleave_part_stream(part));
        else
            for (size_t row = 0; row < rows; row++)
                memcpy(target + row * to_pitch, source + row * from_pitch, width);
    }
    return cleave_cuda_status(result);
}
