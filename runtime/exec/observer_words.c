#include "exec/observer_words.h"

#include "exec/routes.h"

#include <stdio.h>

_Static_assert(PARTITION_LANES == 13, "each lane whose commands run needs a name below");
const char *const LANE_NAMES[PARTITION_LANES] = {
    [LANE_COMPUTE] = "compute",          [LANE_EDGE] = "edges",
    [LANE_INBOUND] = "inbound",          [LANE_OUTBOUND] = "outbound",
    [LANE_SENDING] = "sending",          [LANE_HOST_IN] = "host: uploads",
    [LANE_HOST_OUT] = "host: downloads", [LANE_HOST_MERGE] = "host: reductions",
    [LANE_POST_OUT] = "ranks: sends",    [LANE_POST_IN] = "ranks: receives"};

void name_call(const observed_call *call, char name[OBSERVED_NAME_BYTES])
{
    snprintf(name, OBSERVED_NAME_BYTES, "%s%s%s", call->action, call->subject ? " " : "",
             call->subject ? call->subject : "");
}

const char *name_command(const submission *job, int lane_index, const observed_call *call)
{
    static const char *const names[] = {
        [STEP_GATHER] = "fetch", [STEP_UPLOAD] = "upload", [STEP_DOWNLOAD] = "download",
        [STEP_FILL] = "fill",    [STEP_REDUCE] = "reduce", [STEP_IDENTITY] = "identity",
        [STEP_FOLD] = "fold",    [STEP_SEND] = "send",     [STEP_RECEIVE] = "receive"};
    if (!job)
        return "host function";
    if (job->step->kind != STEP_PIECE)
        return lane_index == LANE_SENDING                                  ? "send"
               : lane_index == LANE_POST_OUT || lane_index == LANE_POST_IN ? "post"
               : lane_index == LANE_HOST_MERGE                             ? "merge"
                                                                           : names[job->step->kind];
    if (job->call->kernel)
        return job->call->kernel->name;
    return call && call->subject ? call->subject : "piece";
}

static void begin_event(json_text *text, const char *name, const char *category,
                        const observed_call *call)
{
    json_add_string(text, ",\"name\":", name);
    json_add_string(text, ",\"cat\":", category);
    json_add_number(text, ",\"args\":{\"call\":", call ? call->number : 0);
}

void describe_call(const observed_call *call, json_text *text)
{
    char name[OBSERVED_NAME_BYTES];
    name_call(call, name);
    begin_event(text, name, "call", call);
}

static void add_triple(json_text *text, const char *before, const uint32_t numbers[3])
{
    json_add(text, before);
    for (int axis = 0; axis < 3; axis++)
        json_add_number(text, axis ? "," : "[", numbers[axis]);
    json_add(text, "]");
}

/* A step's direct moves share a command, and its staged ones have commands for each source. */
static bool is_part_of(const submission *job, const plan_move *move, const command *work)
{
    route way = ROUTE_DIRECT;
    if (work->staged_from)
        return move->source == work->staged_from - 1;
    return !step_is_between_partitions(job->step) ||
           (route_find(job->core, job->step->partition, move->source, &way) == CLEAVE_OK &&
            way == ROUTE_DIRECT);
}

static uint32_t array_of(const plan_move *move)
{
    return move->to_array == PLAN_NO_ARRAY ? move->from_array : move->to_array;
}

static uint32_t source_of(const plan_move *move)
{
    return move->source;
}

/* Whether no earlier move of the command has the same key. */
static bool is_first(const submission *job, const command *work, size_t index,
                     uint32_t (*key)(const plan_move *))
{
    const plan_move *moves = job->step->moves.items;
    for (size_t i = 0; i < index; i++)
        if (key(&moves[i]) == key(&moves[index]) && is_part_of(job, &moves[i], work))
            return false;
    return is_part_of(job, &moves[index], work);
}

static void describe_moves(const submission *job, const command *work, json_text *text)
{
    const plan_step *step = job->step;
    uint64_t bytes = 0;
    json_add(text, ",\"arrays\":[");
    for (size_t i = 0, listed = 0; i < step->moves.count; i++) {
        bytes += step->moves.items[i].bytes;
        if (is_first(job, work, i, array_of))
            json_add_string(text, listed++ ? "," : "",
                            job->call->arrays[array_of(&step->moves.items[i])]->label);
    }
    json_add_number(text, "],\"bytes\":", work->copied_bytes ? work->copied_bytes : bytes);
    if (work->copied_bytes)
        json_add_string(text, ",\"route\":", work->staged_from ? "staged" : "direct");
    if (step_has_peer(step))
        json_add_number(text, ",\"peer\":", step->peer);
    if (!step_is_between_partitions(step))
        return;
    json_add(text, ",\"from\":[");
    for (size_t i = 0, listed = 0; i < step->moves.count; i++)
        if (is_first(job, work, i, source_of))
            json_add_number(text, listed++ ? "," : "", step->moves.items[i].source);
    json_add_number(text, "],\"to\":", step->partition);
}

void describe_command(const submission *job, int lane_index, const command *work,
                      const observed_call *call, json_text *text)
{
    bool is_piece = job && job->step->kind == STEP_PIECE;
    begin_event(text, name_command(job, lane_index, call),
                is_piece             ? "piece"
                : work->copied_bytes ? "transfer"
                                     : "other",
                call);
    if (job && !is_piece)
        describe_moves(job, work, text);
    /* The "blocks" of a piece that is a box of cells are the planner's own units. */
    if (is_piece && job->call->kernel && !job->call->kernel->adapt) {
        const block_range *blocks = &job->step->piece->blocks;
        add_triple(text, ",\"first_block\":", blocks->first);
        add_triple(text, ",\"blocks\":", blocks->count);
    }
}
