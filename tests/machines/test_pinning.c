/* What the first transfers cost in pinned memory, and arrays in mappings. */
#include "machines/sim_support.h"

#include <stdlib.h>

static const size_t KIB = 1024;
static const size_t MIB = 1 << 20;

static cleave_context *context_on(const char *devices)
{
    cleave_context *context = NULL;
    assert_int_equal(cleave_sim_load("two-equal"), CLEAVE_SIM_LOADED);
    cleave_sim_seed(5);
    OK(cleave_context_create(&(cleave_context_desc){.devices = devices}, &context));
    return context;
}

static cleave_array *array_of(cleave_context *context, size_t bytes)
{
    return test_array(context, (cleave_array_desc){.shape = {bytes}, .element_size = 1}, NULL);
}

static void small_transfers_and_reductions_pin_little(void **state)
{
    (void)state;
    cleave_context *context = context_on("share:1");
    cleave_array *array =
        test_array(context, (cleave_array_desc){.shape = {1}, .element_size = 4}, &(int){7});
    cleave_result sum;
    assert_array_holds(array, &(int){7});
    OK(cleave_array_reduce(
        array, &(cleave_reduce_desc){.operation = CLEAVE_REDUCE_SUM, .type = CLEAVE_INT32}, &sum));
    assert_int_equal(sum.integer, 7);
    assert_int_equal(cleave_sim_live_objects().pinned_bytes, 256 * KIB * 3);
    cleave_context_destroy(context);
    assert_left_clean();
}

static void rings_grow_under_transfers_in_flight(void **state)
{
    (void)state;
    enum {
        SIZES = 4
    };
    const size_t sizes[SIZES] = {1000, 300 * KIB + 1, 3 * MIB + 5, 77};
    cleave_context *context = context_on("all");
    void *sent[SIZES];
    void *found[SIZES];
    for (size_t i = 0; i < SIZES; i++) {
        cleave_ticket *ticket = NULL;
        cleave_array *array = array_of(context, sizes[i]);
        sent[i] = test_new_bytes(i, sizes[i]);
        found[i] = malloc(sizes[i]);
        OK(cleave_array_upload_with(array, sent[i], &(cleave_transfer_desc){.ticket = &ticket}));
        cleave_ticket_destroy(ticket);
        OK(cleave_array_download_with(array, found[i], &(cleave_transfer_desc){.ticket = &ticket}));
        cleave_ticket_destroy(ticket);
    }
    OK(cleave_context_wait(context));
    for (size_t i = 0; i < SIZES; i++) {
        assert_memory_equal(found[i], sent[i], sizes[i]);
        free(sent[i]);
        free(found[i]);
    }
    /* Each way, both GPUs had rings of 512 KiB and 4 MiB, and the first one of 256 KiB. */
    assert_int_equal(cleave_sim_live_objects().pinned_bytes,
                     2 * (2 * (512 * KIB + 4 * MIB) + 256 * KIB));
    cleave_context_destroy(context);
    assert_left_clean();
}

static void a_mapping_is_a_share_of_the_gpus_memory(void **state)
{
    (void)state;
    cleave_context *context = context_on("all");
    cleave_array *array = array_of(context, 60 * MIB);
    OK(cleave_array_fill(array, &(char){1}));
    /* Of 4 GiB, up to 32 MiB. */
    assert_int_equal(cleave_sim_live_objects().mappings, 2);
    cleave_context_destroy(context);
    assert_left_clean();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_transfers_and_reductions_pin_little),
        cmocka_unit_test(rings_grow_under_transfers_in_flight),
        cmocka_unit_test(a_mapping_is_a_share_of_the_gpus_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
