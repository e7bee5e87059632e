#include "stencil/files/checkpoint_header.h"

#include "stencil/files/problem_json.h"

#include <string.h>

#define FIRST_KEYS "so sI sI sb sb sf sf so so"

bool checkpoint_header_encode(const checkpoint_header *header, char **text)
{
    const run_record *record = &header->record;
    json_t *names = json_array();
    int failures = 0;
    for (size_t i = 0; i < header->array_count; i++)
        failures |= json_array_append_new(names, json_string(header->array_names[i]));
    json_t *range = record->has_colour_range ? json_pack("[ff]", record->colour_range.least,
                                                         record->colour_range.greatest)
                                             : json_null();
    json_t *root = json_pack(
        "{" FIRST_KEYS " sb}", "problem", problem_to_json(&header->posed), "steps_done",
        (json_int_t)header->steps_done, "steps_wanted", (json_int_t)record->steps_wanted,
        "finished", record->is_finished, "must_converge", record->must_converge, "first_residual",
        header->first_residual, "removed_mean", record->removed_mean, "colour_range", range,
        "arrays", names, "tolerance_given", record->has_given_tolerance);
    /* Seventeen digits give a double back exactly. */
    *text = root && !failures ? json_dumps(root, JSON_REAL_PRECISION(17)) : NULL;
    json_decref(root);
    return *text || FAILURE("the run holds a number that is not finite, or memory ran out");
}

static bool decode_names(const json_t *names, checkpoint_header *header)
{
    header->array_count = json_array_size(names);
    if (header->array_count < 1 || header->array_count > SIMULATION_MAX_ARRAYS)
        return FAILURE("it claims %zu arrays", header->array_count);
    for (size_t i = 0; i < header->array_count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || strlen(name) >= CHECKPOINT_NAME_BYTES)
            return FAILURE("an array has no usable name");
        snprintf(header->array_names[i], CHECKPOINT_NAME_BYTES, "%s", name);
    }
    return true;
}

static bool decode_root(json_t *root, checkpoint_header *header)
{
    run_record *record = &header->record;
    json_t *posed = NULL, *range = NULL, *names = NULL;
    json_int_t done = 0, wanted = 0;
    int is_finished = 0, must_converge = 0, has_given_tolerance = 0;
    json_error_t error;
    if (json_unpack_ex(root, &error, 0, "{" FIRST_KEYS " s?b}", "problem", &posed, "steps_done",
                       &done, "steps_wanted", &wanted, "finished", &is_finished, "must_converge",
                       &must_converge, "first_residual", &header->first_residual, "removed_mean",
                       &record->removed_mean, "colour_range", &range, "arrays", &names,
                       "tolerance_given", &has_given_tolerance) != 0 ||
        (!json_is_null(range) &&
         json_unpack_ex(range, &error, 0, "[ff!]", &record->colour_range.least,
                        &record->colour_range.greatest) != 0))
        return FAILURE("%s", error.text);
    if (done < 0 || done > wanted || (uint64_t)wanted > RUN_MAX_STEPS)
        return FAILURE("it claims to be at step %lld of %lld", (long long)done, (long long)wanted);
    header->steps_done = (uint64_t)done;
    record->steps_wanted = (uint64_t)wanted;
    record->is_finished = is_finished;
    record->must_converge = must_converge;
    record->has_given_tolerance = has_given_tolerance;
    record->has_colour_range = !json_is_null(range);
    return problem_from_json(posed, &header->posed) && decode_names(names, header);
}

bool checkpoint_header_decode(const char *text, size_t length, checkpoint_header *header)
{
    *header = (checkpoint_header){0};
    json_error_t error;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    bool done = root ? decode_root(root, header) : FAILURE("%s", error.text);
    json_decref(root);
    return done;
}
