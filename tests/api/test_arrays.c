/* Uploads, downloads, fills and copies, against arrays kept on the host. */
#include "api/harness.h"

#include "kernels_ptx.h"

#include <stdlib.h>

typedef struct mirror {
    cleave_array *array;
    cleave_array_desc desc;
    size_t bytes;
    uint8_t *truth;
} mirror;

typedef struct host_view {
    uint8_t *start;
    size_t row, plane;
} host_view;

static host_view view_of(const mirror *array, const int64_t origin[3])
{
    size_t row = array->desc.shape[0] * array->desc.element_size;
    size_t plane = row * array->desc.shape[1];
    return (host_view){array->truth + (size_t)origin[0] * array->desc.element_size +
                           (size_t)origin[1] * row + (size_t)origin[2] * plane,
                       row, plane};
}

static void copy_box(host_view to, host_view from, const cleave_box *box, size_t element_size)
{
    for (size_t z = 0; z < (size_t)box->size[2]; z++)
        for (size_t y = 0; y < (size_t)box->size[1]; y++)
            memcpy(to.start + y * to.row + z * to.plane, from.start + y * from.row + z * from.plane,
                   (size_t)box->size[0] * element_size);
}

typedef struct trial {
    test_rng rng;
    cleave_context *context;
    mirror arrays[2];
    uint8_t *host[2]; /* pageable, and pinned */
    uint8_t *host_truth[2];
    size_t host_bytes;
} trial;

static void begin_trial(trial *test, uint64_t seed)
{
    static const int64_t longest[3][3] = {{90000, 1, 1}, {400, 300, 1}, {50, 50, 50}};
    static const uint64_t element_sizes[] = {1, 3, 4, 8, 12, 16, 300};
    test->rng = (test_rng){seed};
    uint64_t element_size = element_sizes[seed % COUNT(element_sizes)];
    test->host_bytes = 0;
    for (int i = 0; i < 2; i++) {
        mirror *array = &test->arrays[i];
        array->desc = (cleave_array_desc){.element_size = element_size};
        array->bytes = element_size;
        for (int axis = 0; axis < 3; axis++) {
            int64_t most = longest[seed % 3][axis] / (axis == 0 && element_size > 16 ? 16 : 1);
            if (test_on_gpu() && axis == 0)
                most *= 40; /* several of a GPU's larger pages */
            array->desc.shape[axis] =
                (uint64_t)test_random_between(&test->rng, (most + 1) / 2, most);
            array->bytes *= array->desc.shape[axis];
        }
        array->truth = test_new_bytes(test_random(&test->rng), array->bytes);
        array->array = test_array(test->context, array->desc, array->truth);
        test->host_bytes += 4 * array->bytes;
    }
    test->host[0] = malloc(test->host_bytes);
    OK(cleave_host_allocate(test->context, test->host_bytes, (void **)&test->host[1]));
    for (int i = 0; i < 2; i++) {
        test->host_truth[i] = test_new_bytes(test_random(&test->rng), test->host_bytes);
        memcpy(test->host[i], test->host_truth[i], test->host_bytes);
    }
}

static void end_trial(trial *test)
{
    OK(cleave_context_wait(test->context));
    for (int i = 0; i < 2; i++) {
        assert_true(memcmp(test->host[i], test->host_truth[i], test->host_bytes) == 0);
        assert_array_holds(test->arrays[i].array, test->arrays[i].truth);
        cleave_array_destroy(test->arrays[i].array);
        free(test->arrays[i].truth);
        free(test->host_truth[i]);
    }
    free(test->host[0]);
    OK(cleave_host_free(test->context, test->host[1]));
}

static void move_with_host(trial *test, const mirror *array, cleave_transfer_desc *desc)
{
    const cleave_box *box = desc->box;
    size_t element_size = array->desc.element_size;
    size_t which = test_random(&test->rng) % 2;
    host_view host = {.start = test->host_truth[which],
                      .row = (size_t)box->size[0] * element_size + test_random(&test->rng) % 2};
    host.plane = host.row * (size_t)box->size[1] + test_random(&test->rng) % 2;
    desc->host_row_bytes = host.row;
    desc->host_plane_bytes = host.plane;
    if (test_random(&test->rng) % 2) {
        OK(cleave_array_upload_with(array->array, test->host[which], desc));
        copy_box(view_of(array, box->origin), host, box, element_size);
    } else {
        OK(cleave_array_download_with(array->array, test->host[which], desc));
        copy_box(host, view_of(array, box->origin), box, element_size);
    }
}

static void fill_box(trial *test, const mirror *array, const cleave_transfer_desc *desc)
{
    size_t element_size = array->desc.element_size;
    size_t row_bytes = (size_t)desc->box->size[0] * element_size;
    uint8_t *row = test_new_bytes(test_random(&test->rng), row_bytes + element_size);
    OK(cleave_array_fill_with(array->array, row, desc));
    for (size_t at = element_size; at < row_bytes; at++)
        row[at] = row[at - element_size];
    copy_box(view_of(array, desc->box->origin), (host_view){.start = row}, desc->box, element_size);
    free(row);
}

/* Calls with tickets are not waited for: they must take effect in order by themselves. */
static void random_call(trial *test)
{
    test_rng *rng = &test->rng;
    size_t which = test_random(rng) % 2;
    const mirror *array = &test->arrays[which];
    const mirror *other = &test->arrays[1 - which];
    cleave_box box;
    cleave_ticket *ticket = NULL;
    cleave_transfer_desc desc = {.box = &box, .ticket = test_random(rng) % 4 ? &ticket : NULL};
    for (int axis = 0; axis < 3; axis++) {
        int64_t one = (int64_t)array->desc.shape[axis];
        int64_t two = (int64_t)other->desc.shape[axis];
        int64_t most = one < two ? one : two;
        box.size[axis] = test_random(rng) % 2 ? most : test_random_between(rng, 1, most);
        box.origin[axis] = test_random_between(rng, 0, one - box.size[axis]);
        desc.destination_origin[axis] = test_random_between(rng, 0, two - box.size[axis]);
    }
    uint64_t kind = test_random(rng) % 4;
    if (kind == 0) {
        fill_box(test, array, &desc);
    } else if (kind == 1) {
        OK(cleave_array_copy_with(other->array, array->array, &desc));
        copy_box(view_of(other, desc.destination_origin), view_of(array, box.origin), &box,
                 array->desc.element_size);
    } else {
        move_with_host(test, array, &desc);
    }
    cleave_ticket_destroy(ticket);
}

static void random_transfers_match_the_host(void **state)
{
    (void)state;
    static const unsigned counts[] = {1, 2, 3, 7};
    uint64_t seed = 0;
    for (size_t i = 0; i < 2 * COUNT(counts); i++) {
        cleave_route route = i % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO;
        trial test = {
            .context = test_context_with(counts[i / 2], (cleave_context_desc){.transfers = route})};
        for (int round = 0; round < (test_on_gpu() ? 3 : test_on_cuda() ? 1 : 6); round++) {
            begin_trial(&test, seed++);
            for (int call = 0; call < 30; call++)
                random_call(&test);
            end_trial(&test);
        }
        assert_int_equal(test_bytes_moved(test.context, route) > 0, i >= 2);
        cleave_context_destroy(test.context);
    }
}

static void a_copy_into_a_new_array_moves_nothing_between_partitions(void **state)
{
    (void)state;
    cleave_context *context = test_context(4);
    cleave_array_desc desc = {.shape = {100, 77}, .element_size = 4};
    float *values = test_new_floats(1, 100 * 77);
    cleave_array *copy = test_array(context, desc, NULL);
    OK(cleave_array_copy(copy, test_array(context, desc, values)));
    assert_array_holds(copy, values);
    assert_int_equal(test_stats(context).direct_bytes, 0);

    cleave_box top = {.size = {100, 30}};
    OK(cleave_array_copy_with(copy, copy,
                              &(cleave_transfer_desc){.box = &top, .destination_origin = {0, 47}}));
    memcpy(values + 47 * 100, values, sizeof(float) * 30 * 100);
    assert_array_holds(copy, values);
    free(values);
    cleave_context_destroy(context);
}

static void arrays_are_found_from_addresses(void **state)
{
    (void)state;
    cleave_context *context = test_context(2);
    cleave_array *arrays[20];
    for (size_t i = 0; i < COUNT(arrays); i++)
        arrays[i] = test_array(context, (cleave_array_desc){.shape = {1 + (i * i << 15)}}, NULL);
    cleave_array *found = NULL;
    for (size_t i = 0; i < COUNT(arrays); i++) {
        char *last = (char *)test_address(arrays[i]) + (i * i << 15);
        uint64_t offset = 0;
        OK(cleave_array_find(context, last, &found, &offset));
        assert_ptr_equal(found, arrays[i]);
        assert_int_equal(offset, i * i << 15);
        FAILS(CLEAVE_ERROR_NOT_FOUND, "in no array",
              cleave_array_find(context, last + 1, &found, NULL));
        cleave_array_destroy(arrays[i]);
        FAILS(CLEAVE_ERROR_NOT_FOUND, "in no array",
              cleave_array_find(context, last, &found, NULL));
    }
    cleave_context_destroy(context);
}

static void tickets_wait_and_time(void **state)
{
    (void)state;
    enum {
        N = 1 << 16
    };
    cleave_context *context = test_context(3);
    cleave_kernel *add = test_kernel(test_module(context, kernels_ptx), "add");
    cleave_array *array =
        test_array(context, (cleave_array_desc){.shape = {N}, .element_size = 4}, NULL);
    static int values[N];
    cleave_ticket *before = NULL, *launched = NULL, *downloaded = NULL, *after = NULL;
    OK(cleave_array_fill(array, &(int){5}));
    OK(cleave_context_mark(context, &before));
    OK(cleave_ticket_wait(before));
    OK(cleave_launch(add, &(cleave_launch_desc){.grid = {N / 256},
                                                .block = {256},
                                                CLEAVE_ARGS(CLEAVE_UPDATES(array),
                                                            CLEAVE_VALUE((int)N), CLEAVE_VALUE(2)),
                                                .ticket = &launched}));
    OK(cleave_array_download_with(array, values, &(cleave_transfer_desc){.ticket = &downloaded}));
    OK(cleave_context_mark(context, &after));
    for (bool done = false; !done;)
        OK(cleave_ticket_query(downloaded, &done));
    for (int i = 0; i < N; i++)
        assert_int_equal(values[i], 7);

    double kernel = 0, whole = 0;
    OK(cleave_ticket_seconds(launched, &kernel));
    OK(cleave_ticket_seconds_between(before, after, &whole));
    assert_true(kernel > 0 && kernel <= whole);

    cleave_ticket *nothing = NULL;
    OK(cleave_array_download_with(
        array, values,
        &(cleave_transfer_desc){.box = &(cleave_box){{0}, {0}}, .ticket = &nothing}));
    OK(cleave_ticket_seconds(nothing, &kernel));
    assert_true(kernel == 0);
    cleave_context_destroy(context);
}

int main(int argc, char **argv)
{
    test_choose_devices(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_transfers_match_the_host),
        cmocka_unit_test(a_copy_into_a_new_array_moves_nothing_between_partitions),
        cmocka_unit_test(arrays_are_found_from_addresses),
        cmocka_unit_test(tickets_wait_and_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
