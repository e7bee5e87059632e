/* json_pack takes the references that it is given with "o", and fails if one is NULL. So a lack of
 * memory anywhere shows at the root. */
#include "results/writers.h"

#include <cleave/version.h>

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static json_t *text_value(const char *text)
{
    char *valid = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&valid, &length);
    if (!stream)
        return NULL;
    text_write(stream, text, TEXT_UTF8);
    json_t *value = fclose(stream) == 0 ? json_string(valid) : NULL;
    free(valid);
    return value;
}

static json_t *text_or_null(const char *text)
{
    return text && *text ? text_value(text) : json_null();
}

static json_t *appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *text_list(char *const *texts, size_t most)
{
    json_t *list = json_array();
    for (size_t i = 0; i < most && texts[i]; i++)
        list = appended(list, text_value(texts[i]));
    return list;
}

static json_int_t at_least_one(size_t count)
{
    return count ? (json_int_t)count : 1;
}

static json_t *hardware_value(const host_hardware *hardware)
{
    json_t *gpus = json_array();
    for (size_t i = 0; i < hardware->gpu_count; i++) {
        const struct listed_gpu *gpu = &hardware->gpus[i];
        gpus = appended(
            gpus, json_pack("{so sI si so}", "name", text_value(gpu->name), "memory_bytes",
                            (json_int_t)gpu->memory_bytes, "multiprocessors", gpu->multiprocessors,
                            "compute_capability",
                            json_sprintf("%d.%d", gpu->architecture / 10, gpu->architecture % 10)));
    }
    return json_pack(
        "{so si sI so sb so so sI sI}", "cpu", text_value(hardware->cpu), "cpu_count",
        hardware->cpu_count, "memory_bytes", (json_int_t)hardware->memory_bytes, "driver_version",
        hardware->driver_version ? json_integer(hardware->driver_version) : json_null(),
        "simulated", hardware->is_simulated, "gpus", gpus, "settings",
        text_or_null(hardware->settings), "ranks", at_least_one(hardware->ranks), "nodes",
        at_least_one(hardware->nodes));
}

static json_t *devices_value(const devices_label *devices)
{
    static const char *const kinds[] = {
        [DEVICES_NONE] = "none",     [DEVICES_CPU] = "cpu",   [DEVICES_SHARED] = "shared",
        [DEVICES_SLICES] = "slices", [DEVICES_GPUS] = "gpus", [DEVICES_MODELLED] = "modelled"};
    return json_pack("{so ss sb sI sI sI sI}", "description", text_value(devices->description),
                     "kind", kinds[devices->kind], "simulated", devices->is_simulated, "partitions",
                     (json_int_t)devices->partitions, "physical_gpus",
                     (json_int_t)devices_physical_gpus(devices), "ranks",
                     at_least_one(devices->ranks), "nodes", at_least_one(devices->nodes));
}

static json_t *figure_value(summary figure)
{
    if (!figure.count || !isfinite(figure.least + figure.median + figure.most))
        return json_null();
    return json_pack("{sf sf sf sI}", "median", figure.median, "least", figure.least, "most",
                     figure.most, "count", (json_int_t)figure.count);
}

static json_t *figures_value(const table_form *form, const row *line)
{
    json_t *figures = json_object();
    for (int i = 0; i < form_column_count(form); i++) {
        if (json_object_set_new(figures, form->columns[i].key, figure_value(line->figures[i]))) {
            json_decref(figures);
            return NULL;
        }
    }
    return figures;
}

static json_t *target_value(const table_form *form, const row *line)
{
    verdict outcome = row_verdict(form, line);
    if (outcome == VERDICT_NONE)
        return json_null();
    return json_pack(
        "{sf so}", line->goal.kind == AT_MOST ? "at_most" : "at_least", line->goal.bound, "met",
        outcome == VERDICT_SKIPPED ? json_null() : json_boolean(outcome == VERDICT_MET));
}

static json_t *row_value(const table_form *form, const row *line)
{
    return json_pack("{so so so so so so sb so}", "name", text_value(line->name), "devices",
                     devices_value(&line->devices), "series", text_or_null(line->series), "x",
                     line->series ? json_real(line->x) : json_null(), "figures",
                     figures_value(form, line), "target", target_value(form, line), "skipped",
                     line->is_skipped, "note", text_or_null(line->note));
}

static json_t *table_value(const table *figures)
{
    const table_form *form = figures->form;
    json_t *rows = json_array();
    for (size_t i = 0; i < figures->row_count; i++)
        rows = appended(rows, row_value(form, &figures->rows[i]));
    return json_pack("{ss so ss sb ss so}", "name", form->name, "title", text_value(figures->title),
                     "method", form->method, "modelled", table_is_modelled(figures), "headline",
                     form->columns[form->headline].key, "rows", rows);
}

bool write_json(const results *all, FILE *out)
{
    json_t *tables = json_array();
    for (size_t i = 0; i < all->table_count; i++)
        tables = appended(tables, table_value(&all->tables[i]));
    json_t *root =
        json_pack("{si ss so so so so}", "format_version", JSON_FORMAT_VERSION, "cleave_version",
                  cleave_version(), "command", text_list(all->command, SIZE_MAX), "hardware",
                  hardware_value(&all->hardware), "tables", tables, "failures",
                  text_list(all->failures, all->failure_count));
    if (!root)
        return FAILURE("out of memory");
    json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
    fputc('\n', out);
    json_decref(root);
    return true;
}
