#include "results/results.h"

#include "results/writers.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void drop_empty_table(results *all)
{
    if (all->table_count && !all->tables[all->table_count - 1].row_count)
        free(all->tables[--all->table_count].title);
}

bool results_begin(results *all, const table_form *form, const char *title_format, ...)
{
    drop_empty_table(all);
    table *tables = reallocarray(all->tables, all->table_count + 1, sizeof *tables);
    if (!tables)
        return FAILURE("out of memory");
    all->tables = tables;
    char *title = NULL;
    va_list arguments;
    va_start(arguments, title_format);
    int length = vasprintf(&title, title_format, arguments);
    va_end(arguments);
    if (length < 0)
        return FAILURE("out of memory");
    tables[all->table_count++] = (table){.form = form, .title = title};
    return true;
}

bool results_add(results *all, const row *added)
{
    table *open = &all->tables[all->table_count - 1];
    row *rows = reallocarray(open->rows, open->row_count + 1, sizeof *rows);
    if (!rows)
        return FAILURE("out of memory");
    open->rows = rows;
    rows[open->row_count++] = *added;
    if (all->progress)
        print_latest_row(all, all->progress);
    return true;
}

void results_add_failure(results *all)
{
    char **failures = reallocarray(all->failures, all->failure_count + 1, sizeof *failures);
    if (!failures)
        return;
    all->failures = failures;
    failures[all->failure_count] = strdup(failure_message());
    all->failure_count += failures[all->failure_count] != NULL;
}

void results_end(results *all)
{
    drop_empty_table(all);
    if (all->progress && all->table_count)
        print_ending(all, all->progress);
}

void results_release(results *all)
{
    for (size_t i = 0; i < all->table_count; i++) {
        free(all->tables[i].title);
        free(all->tables[i].rows);
    }
    for (size_t i = 0; i < all->failure_count; i++)
        free(all->failures[i]);
    free(all->tables);
    free(all->failures);
}

int form_column_count(const table_form *form)
{
    int count = 0;
    while (count < MOST_COLUMNS && form->columns[count].key)
        count++;
    return count;
}

bool table_is_modelled(const table *figures)
{
    return figures->row_count && figures->rows[0].devices.kind == DEVICES_MODELLED;
}

verdict row_verdict(const table_form *form, const row *judged)
{
    summary figure = judged->figures[form->headline];
    if (judged->goal.kind == NO_TARGET)
        return VERDICT_NONE;
    if (judged->is_skipped || !figure.count)
        return VERDICT_SKIPPED;
    bool met = judged->goal.kind == AT_MOST ? figure.median <= judged->goal.bound
                                            : figure.median >= judged->goal.bound;
    return met ? VERDICT_MET : VERDICT_MISSED;
}

size_t devices_physical_gpus(const devices_label *devices)
{
    if (devices->is_simulated)
        return 0;
    if (devices->ranks)
        return devices->gpus;
    if (devices->kind == DEVICES_GPUS)
        return devices->partitions;
    return devices->kind == DEVICES_SHARED || devices->kind == DEVICES_SLICES;
}

const char *devices_caveat(const devices_label *devices)
{
    static const char *const caveats[] = {
        [DEVICES_CPU] = "CPU devices interpret the kernels: their times say nothing of GPUs.",
        [DEVICES_SHARED] = "Partitions that share one GPU show what splitting costs, not scaling.",
        [DEVICES_SLICES] = "Slices are parts of one GPU: they say nothing of a link between GPUs.",
        [DEVICES_MODELLED] = "Modelled, not measured: nothing ran on these GPUs."};
    if (devices->ranks && !devices->is_simulated && devices->kind == DEVICES_SHARED)
        return "Ranks or partitions that share a GPU take turns on it: they show overhead, not "
               "scaling.";
    return devices->is_simulated ? "These GPUs are simulated: their times say nothing of real ones."
                                 : caveats[devices->kind];
}
