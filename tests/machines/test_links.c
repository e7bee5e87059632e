/* Links on simulated machines: which are opened, which are trusted, and what the user is told. */
#include "machines/sim_support.h"

#include "command/selftest_styles.h"

#include <stdlib.h>

/* Large enough that whole arrays are mapped by pages. */
enum {
    SIDE = 192
};

typedef struct outcome {
    cleave_context *context;
    cleave_stats stats;
    char *warnings;
    int warning_count;
} outcome;

static outcome run_on(const char *machine, const size_t *styles, size_t count)
{
    outcome result = {0};
    assert_int_equal(cleave_sim_load(machine), CLEAVE_SIM_LOADED);
    OK(cleave_context_create(&(cleave_context_desc){.devices = "all"}, &result.context));
    cleave_status status = CLEAVE_OK;
    warnings_begin();
    for (size_t i = 0; status == CLEAVE_OK && i < count; i++)
        status = run_checked_style(result.context, styles[i], SIDE);
    result.warnings = warnings_end();
    OK(status);
    for (const char *at = result.warnings; *at; at++)
        result.warning_count += *at == '\n';
    result.stats = test_stats(result.context);
    return result;
}

static outcome run_both_layouts(const char *machine)
{
    return run_on(machine, (size_t[]){STYLE_HALOS, STYLE_VIEWS}, 2);
}

static void finish(outcome *result)
{
    free(result->warnings);
    cleave_context_destroy(result->context);
    assert_left_clean();
}

static cleave_link_info link_of(const outcome *result, size_t from, size_t to)
{
    cleave_link_info link;
    OK(cleave_link_measure(result->context, from, to, 1 << 20, &link));
    return link;
}

static void a_good_link_is_used_and_measured(void **state)
{
    (void)state;
    static const char *const machines[] = {"two-equal", "peers-enabled", "no-virtual-memory"};
    for (size_t i = 0; i < COUNT(machines); i++) {
        outcome result = run_both_layouts(machines[i]);
        assert_string_equal(result.warnings, "");
        assert_true(result.stats.direct_bytes > 0 && result.stats.staged_bytes == 0);
        cleave_link_info link = link_of(&result, 0, 1);
        assert_string_equal(link.why_staged, "");
        /* The machines' links have 24 GB/s, and each way to the host 12. */
        assert_in_range(link.direct.bytes_per_second / 1e9, 18, 24);
        assert_in_range(link.staged.bytes_per_second / 1e9, 4, 6);
        assert_true(link.direct.latency_seconds < link.staged.latency_seconds);
        finish(&result);
    }
}

static void a_link_that_loses_data_is_replaced_with_one_warning(void **state)
{
    (void)state;
    static const char *const machines[] = {"link-drops", "link-drops-one-way", "link-drops-mapped"};
    for (size_t i = 0; i < COUNT(machines); i++) {
        outcome result = run_both_layouts(machines[i]);
        assert_int_equal(result.warning_count, 1);
        assert_contains(result.warnings, "its bytes did not arrive");
        assert_true(result.stats.staged_bytes > 0 && result.stats.direct_bytes == 0);
        assert_false(cleave_sim_peer_enabled(0, 1) || cleave_sim_peer_enabled(1, 0));
        assert_contains(link_of(&result, 1, 0).why_staged, "failed its probe");
        finish(&result);
    }
}

static void a_slow_direction_alone_is_staged(void **state)
{
    (void)state;
    outcome result = run_both_layouts("link-slow");
    assert_int_equal(result.warning_count, 1);
    assert_contains(result.warnings,
                    "from GPU 0 to GPU 1 go through the host: the direct link is slower");
    assert_int_equal(result.stats.staged_bytes, result.stats.direct_bytes);
    assert_string_equal(link_of(&result, 1, 0).why_staged, "");
    assert_in_range(link_of(&result, 0, 1).direct.bytes_per_second / 1e9, 1, 2);
    finish(&result);
}

static void refused_access_is_staged_with_one_warning(void **state)
{
    (void)state;
    outcome result = run_both_layouts("link-enable-fails");
    assert_int_equal(result.warning_count, 1);
    assert_contains(result.warnings, "CUDA error 205");
    assert_int_equal(result.stats.direct_bytes, 0);
    finish(&result);
}

static void only_pairs_that_exchange_data_become_peers(void **state)
{
    (void)state;
    outcome result = run_on("peer-limit", (size_t[]){STYLE_HALOS}, 1);
    int enabled = 0;
    for (int gpu = 0; gpu < 16; gpu++) {
        int peers = 0;
        for (int peer = 0; peer < 16; peer++)
            peers += cleave_sim_peer_enabled(gpu, peer);
        assert_in_range(peers, 0, 4);
        enabled += peers;
    }
    assert_true(enabled >= 2 * 12);
    assert_string_equal(result.warnings, "");
    finish(&result);
}

static void past_eight_peers_the_rest_are_staged(void **state)
{
    (void)state;
    outcome result = run_on("peer-limit", (size_t[]){STYLE_ALL_TO_ALL}, 1);
    assert_contains(result.warnings, "CUDA error 711");
    assert_true(result.stats.staged_bytes > 0 && result.stats.direct_bytes > 0);
    finish(&result);
}

static void pairs_with_no_link_are_staged_quietly(void **state)
{
    (void)state;
    static const char *const machines[] = {"cube-mesh", "peer-islands"};
    for (size_t i = 0; i < COUNT(machines); i++) {
        outcome result = run_both_layouts(machines[i]);
        assert_string_equal(result.warnings, "");
        assert_true(result.stats.staged_bytes > 0 && result.stats.direct_bytes > 0);
        assert_contains(link_of(&result, i ? 1 : 3, i ? 2 : 4).why_staged, "no peer access");
        finish(&result);
    }
}

static void forced_staging_opens_no_link(void **state)
{
    (void)state;
    cleave_context *context = NULL;
    assert_int_equal(cleave_sim_load("link-hangs"), CLEAVE_SIM_LOADED);
    OK(cleave_context_create(&(cleave_context_desc){.transfers = CLEAVE_ROUTE_STAGED}, &context));
    OK(run_checked_style(context, STYLE_HALOS, SIDE));
    assert_false(cleave_sim_peer_enabled(0, 1) || cleave_sim_peer_enabled(1, 0));
    cleave_link_info link;
    FAILS(CLEAVE_ERROR_ARGUMENT, "no link to itself", cleave_link_measure(context, 1, 1, 8, &link));
    FAILS(CLEAVE_ERROR_LIMIT, "2 GiB", cleave_link_measure(context, 0, 1, 1UL << 31, &link));
    cleave_context_destroy(context);
    assert_left_clean();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_good_link_is_used_and_measured),
        cmocka_unit_test(a_link_that_loses_data_is_replaced_with_one_warning),
        cmocka_unit_test(a_slow_direction_alone_is_staged),
        cmocka_unit_test(refused_access_is_staged_with_one_warning),
        cmocka_unit_test(only_pairs_that_exchange_data_become_peers),
        cmocka_unit_test(past_eight_peers_the_rest_are_staged),
        cmocka_unit_test(pairs_with_no_link_are_staged_quietly),
        cmocka_unit_test(forced_staging_opens_no_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
