#include "run/reports.h"

#include <stdio.h>
#include <stdlib.h>

void run_set_up(bool simulated)
{
    if (simulated)
        shell_simulate(test_build_path("sim"));
    setenv("BUILD", test_build_path("."), 1);
    setenv("FIXTURES", test_build_path("tests/run/fixtures"), 1);
    unsetenv("CLEAVE_SPLIT");
    unsetenv("LD_PRELOAD");
}

const json_t *report_take(const char *name)
{
    static json_t *report;
    json_decref(report);
    json_error_t error;
    report = json_load_file(test_scratch_path(name), 0, &error);
    if (!report)
        fail_msg("the report is no JSON: %s", error.text);
    assert_int_equal(remove(test_scratch_path(name)), 0);
    assert_true(json_is_array(json_object_get(report, "kernels")));
    assert_true(json_is_array(json_object_get(report, "partitions")));
    return report;
}

size_t report_count(const json_t *report, const char *list)
{
    return json_array_size(json_object_get(report, list));
}

const json_t *report_field(const json_t *report, const char *list, size_t index, const char *key)
{
    const json_t *value =
        json_object_get(json_array_get(json_object_get(report, list), index), key);
    if (!value)
        fail_msg("item %zu of %s has no %s", index, list, key);
    return value;
}

json_int_t report_number(const json_t *report, const char *list, size_t index, const char *key)
{
    const json_t *value = report_field(report, list, index, key);
    assert_true(json_is_integer(value));
    return json_integer_value(value);
}
