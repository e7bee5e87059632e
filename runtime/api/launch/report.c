/* Says what became of a launch, and why it isn't split. */
#include "api/launch/launch.h"

#include "infer/witness.h"
#include "ptx/calls.h"

#include <stdio.h>
#include <string.h>

static infer_blame find_blame(const launch_job *job, const plan_cut *cut)
{
    const array_call *call = &job->call;
    infer_blame blame = {0};
    /* Of mixed accesses, the one that is not the first piece's atomic stands in the way. */
    bool is_mixed = cut->obstacle == SPLIT_ATOMICS_MIXED;
    const unsigned kinds[] = {is_mixed ? PTX_READS | PTX_WRITES : PTX_WRITES, PTX_ATOMIC};
    for (int i = 0; call->analysis.summary && i < 4 && !blame.is_found; i++)
        blame =
            infer_find_blame(call->analysis.summary, &call->inferred, &cut->contenders[1 - i % 2],
                             cut->contested_array, cut->contested_offset, kinds[i / 2]);
    return blame;
}

static void word_clash(const launch_job *job, const plan_cut *cut, char *why, size_t room)
{
    const array_call *call = &job->call;
    const char *label = call->arrays.items[cut->contested_array]->label;
    const char *gave_up = call->analysis.summary ? infer_why_unknown(call->analysis.summary) : NULL;
    infer_blame blame = find_blame(job, cut);
    char phrase[ARRAY_LABEL_BYTES + 160];
    if (cut->obstacle == SPLIT_ATOMICS_MIXED)
        snprintf(phrase, sizeof phrase, "its atomics on `%s` may meet another kind of access there",
                 label);
    else if (gave_up)
        snprintf(phrase, sizeof phrase, "its pieces' writes to `%s` may meet, since %s", label,
                 gave_up);
    else
        snprintf(phrase, sizeof phrase, "its pieces' writes to `%s` may meet%s", label,
                 blame.is_unknown
                     ? ", since an index depends on data or on arithmetic that can't be followed"
                     : "");
    ptx_write_reason(why, room, job->kernel->module->parsed, blame.source, phrase);
}

/* Finding the source line takes longer than a launch, so the kernel keeps its latest reason. */
static const char *reason_for_clash(const launch_job *job, const plan_cut *cut)
{
    kept_reason *kept = &job->kernel->latest_clash;
    const char *label = job->call.arrays.items[cut->contested_array]->label;
    if (!kept->text[0] || kept->analysis != job->call.analysis.serial ||
        kept->obstacle != cut->obstacle || strcmp(kept->label, label) != 0) {
        kept->analysis = job->call.analysis.serial;
        kept->obstacle = cut->obstacle;
        memcpy(kept->label, label, sizeof kept->label);
        word_clash(job, cut, kept->text, sizeof kept->text);
    }
    return kept->text;
}

void launch_write_report(const launch_job *job, const plan *steps, cleave_launch_report *report)
{
    const plan_cut *cut = &steps->cut;
    const char *why = cut->obstacle == SPLIT_NO_OBSTACLE ? ""
                      : cut->obstacle == SPLIT_FORBIDDEN ? job->why_not_split
                      : cut->obstacle == SPLIT_ONE_BLOCK ? TOO_FEW_BLOCKS
                                                         : reason_for_clash(job, cut);
    report->pieces = cut->piece_count;
    report->axis = cut->axis;
    report->bytes_moved = steps->moved_bytes;
    snprintf(report->why_not_split, sizeof report->why_not_split, "%s", why);
}
