/* Rehearses a launch, and puts its explanation together. */
#include "api/explain/loops.h"
#include "api/explain/text.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDEST_LABEL_COLUMN = 24
};

/* Gathers the text of a stream. */
typedef struct page {
    char *text;
    size_t length;
    FILE *out;
} page;

static cleave_status page_open(page *paper)
{
    paper->out = open_memstream(&paper->text, &paper->length);
    return paper->out ? CLEAVE_OK : FAIL_NO_HOST_MEMORY();
}

/* Passes the status through. After a failure there is no text. */
static cleave_status page_close(page *paper, cleave_status status)
{
    bool failed = ferror(paper->out);
    if ((fclose(paper->out) != 0 || failed) && status == CLEAVE_OK)
        status = FAIL_NO_HOST_MEMORY();
    if (status != CLEAVE_OK) {
        free(paper->text);
        paper->text = NULL;
    }
    return status;
}

/* Ends a sentence with what a plan moves. `latest` is the last list of moves, so that the same one
 * is not given twice running. */
static cleave_status print_moves(const explanation *text, const plan *steps, char **latest)
{
    if (!steps->moved_bytes) {
        fputs("nothing.\n", text->out);
        return CLEAVE_OK;
    }
    page list;
    TRY(page_open(&list));
    explanation aside = *text;
    aside.out = list.out;
    TRY(page_close(&list, explain_moves(&aside, steps)));
    fputs(bytes_in_words(steps->moved_bytes).text, text->out);
    if (*latest && strcmp(*latest, list.text) == 0)
        fputs(", as above.\n", text->out);
    else
        fprintf(text->out, ":\n%s", list.text);
    free(*latest);
    *latest = list.text;
    return CLEAVE_OK;
}

static cleave_status print_loop(const explanation *text, const launch_loop *loop,
                                const steady_state *steady, char **latest)
{
    fprintf(text->out, "Repeated%s%s, ", *loop->words ? " with " : "", loop->words);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < steady->period; i++)
        bytes += steady->plans[i]->moved_bytes;
    if (steady->period > 1 && bytes) {
        fprintf(text->out, "every %u launches move %s, and the first of them moves ",
                steady->period, bytes_in_words(bytes).text);
    } else if (steady->period) {
        fputs("each launch moves ", text->out);
    } else {
        fprintf(text->out, "it has not settled after %d launches, and the last moves ",
                MOST_REHEARSED_LAUNCHES);
    }
    return print_moves(text, steady->plans[0], latest);
}

static cleave_status print_all_moves(const explanation *text, rehearsal *run,
                                     const loop_list *loops, char **latest)
{
    fputs("\nFrom where the data is now, this launch moves ", text->out);
    TRY(print_moves(text, run->first, latest));
    for (size_t i = 0; i < loops->count; i++) {
        steady_state steady;
        TRY(rehearsal_loop(run, loops->items[i].successors, &steady));
        TRY(print_loop(text, &loops->items[i], &steady, latest));
    }
    return CLEAVE_OK;
}

static int label_width(const rehearsal *run)
{
    size_t width = 0;
    for (uint32_t i = 0; i < rehearsal_array_count(run); i++)
        width = max_u64(width, strlen(rehearsal_array(run, i)->label));
    return (int)min_u64(width, WIDEST_LABEL_COLUMN);
}

static void tally_loads(const plan *steps, uint32_t partitions, cleave_explain_load *loads)
{
    memset(loads, 0, partitions * sizeof *loads);
    for (uint32_t i = 0; i < steps->cut.piece_count; i++) {
        const plan_piece *piece = &steps->cut.pieces[i];
        loads[piece->partition].blocks += launch_volume(piece->blocks.count);
    }
    const plan_step *end = steps->steps + steps->step_count;
    for (uint32_t p = 0; p < partitions; p++) {
        bool is_source[CLEAVE_MAX_PARTITIONS] = {0};
        for (const plan_step *step = steps->steps; step != end; step++) {
            for (size_t i = 0; step->partition == p && i < step->moves.count; i++) {
                const plan_move *move = &step->moves.items[i];
                if (move->source == p)
                    continue;
                loads[p].received_bytes += move->bytes;
                loads[move->source].sent_bytes += move->bytes;
                loads[p].sources += !is_source[move->source];
                is_source[move->source] = true;
            }
        }
    }
}

static cleave_status find_loads(rehearsal *run, const launch_loop *loop, cleave_explain_load *loads)
{
    steady_state steady;
    TRY(rehearsal_loop(run, loop->successors, &steady));
    tally_loads(steady.plans[0], run->job.call.context->core.partition_count, loads);
    return CLEAVE_OK;
}

static cleave_status explain(rehearsal *run, const cleave_explain_desc *desc, char **result)
{
    loop_list loops = {0};
    TRY(loops_find(run, desc, &loops));
    if (desc->loads)
        TRY(find_loads(run, &loops.items[loops.count - 1], desc->loads));
    page paper;
    TRY(page_open(&paper));
    explanation text = {paper.out, run, desc->unabridged, label_width(run)};
    explain_heading(&text);
    explain_arrays(&text);
    explain_pieces(&text);
    cleave_status status = CLEAVE_OK;
    char *latest = NULL;
    if (run->job.call.context->core.partition_count > 1)
        status = print_all_moves(&text, run, &loops, &latest);
    free(latest);
    TRY(page_close(&paper, status));
    *result = paper.text;
    if (run->desc.report)
        *run->desc.report = run->report;
    return CLEAVE_OK;
}

cleave_status cleave_explain_sized(cleave_kernel *kernel, const cleave_launch_desc *launch,
                                   size_t launch_size, size_t arg_size,
                                   const cleave_explain_desc *desc, size_t desc_size, char **text)
{
    REQUIRE(kernel);
    REQUIRE(launch);
    REQUIRE(text);
    cleave_context *context = kernel->module->context;
    rehearsal run = {.kernel = kernel, .arg_size = arg_size};
    cleave_explain_desc wish;
    TRY_READ_DESC(cleave_launch_desc, &run.desc, launch, launch_size);
    TRY(read_sized(&wish, sizeof wish, desc, desc_size, "cleave_explain_desc"));
    if (wish.loads && wish.load_count != context->core.partition_count)
        return FAIL(CLEAVE_ERROR_ARGUMENT,
                    "`load_count` is %zu, but must be the number of partitions, %u",
                    wish.load_count, context->core.partition_count);
    TRY(context_enter(context));
    cleave_status status = rehearsal_begin(&run, context);
    if (status == CLEAVE_OK)
        status = explain(&run, &wish, text);
    rehearsal_end(&run, context);
    return name_refusal(context, context_leave(context, status), "kernel ", kernel->name.text);
}
