#include "exec/replay/player.h"

#include "base/log.h"
#include "base/numbers.h"

enum {
    LONGEST_PERIOD = 256,
    MOST_KERNELS_IN_A_GRAPH = 2048,
    MOST_KERNELS_KEPT = 32768,
    MOST_GRAPHS_OF_A_TURN = 6,
};

/* Launching a graph costs about as much as building one of its kernels. So a length is built once
 * it would have been used this often, and the longer ones, which save less a call, wait longer. */
static const struct {
    size_t least_calls;
    uint64_t uses;
} LENGTHS[] = {{32, 12}, {8, 6}, {2, 6}};

cleave_status player_learn(player *self, const replayed_call *call)
{
    TRY(turn_graph_build(self->ops, call, 1, &call->what->alone));
    self->graphs_built++;
    return CLEAVE_OK;
}

static void drop_graphs(player *self, turn_graph **link)
{
    while (*link) {
        turn_graph *old = *link;
        *link = old->next;
        self->kernels_kept -= old->kernel_count;
        turn_graph_destroy(old);
    }
}

void player_forget(player *self, turn *what)
{
    turn_graph_destroy(what->alone);
    drop_graphs(self, &what->longer);
}

/* How many calls there are until the first one's turn comes again. Graphs begin only with the
 * oldest turn of a period, so that a loop needs one set of them: for any other this gives 0. */
static size_t period_from(const replayed_call *calls, size_t count)
{
    for (size_t c = 1; c < count && c <= LONGEST_PERIOD; c++) {
        if (calls[c].what == calls[0].what)
            return c;
        if (calls[c].what->serial < calls[0].what->serial)
            return 0;
    }
    return count <= LONGEST_PERIOD ? count : 0;
}

static turn_graph *find_graph(const replayed_call *calls, size_t count)
{
    turn *first = calls[0].what;
    for (turn_graph **link = &first->longer; *link; link = &(*link)->next) {
        turn_graph *found = *link;
        if (!turn_graph_matches(found, calls, count))
            continue;
        *link = found->next;
        found->next = first->longer;
        return first->longer = found;
    }
    return NULL;
}

/* NULL if it cannot be built, and shorter graphs then carry on. */
static turn_graph *add_graph(player *self, const replayed_call *calls, size_t count)
{
    turn *first = calls[0].what;
    turn_graph *built = NULL;
    if (turn_graph_build(self->ops, calls, count, &built) != CLEAVE_OK) {
        log_line(LOG_INFO, "%zu calls are not replayed as one graph: %s", count, error_message());
        return NULL;
    }
    self->graphs_built++;
    self->kernels_kept += built->kernel_count;
    built->next = first->longer;
    first->longer = built;
    turn_graph **link = &first->longer;
    for (int kept = 0; *link && kept < MOST_GRAPHS_OF_A_TURN; kept++)
        link = &(*link)->next;
    drop_graphs(self, link);
    return built;
}

/* `passed` is how many calls go by before this is asked again. */
static bool is_worth_building(player *self, const replayed_call *calls, size_t count, size_t passed,
                              uint64_t uses)
{
    uint64_t hash = count;
    size_t kernels = 0;
    for (size_t c = 0; c < count; c++) {
        hash = hash_word(hash, calls[c].what->serial);
        kernels += calls[c].what->kernels.count;
    }
    if (kernels > MOST_KERNELS_IN_A_GRAPH ||
        !sightings_exceed(&self->wanted, hash, passed, self->is_eager ? 0 : uses * count))
        return false;
    if (self->kernels_kept + kernels <= MOST_KERNELS_KEPT)
        return true;
    self->lacks_room = true;
    return false;
}

static turn_graph *choose_graph(player *self, const replayed_call *calls, size_t count)
{
    size_t period = period_from(calls, count);
    turn_graph *chosen = calls[0].what->alone;
    size_t tried = 1;
    for (size_t i = COUNT_OF(LENGTHS); period && i-- > 0;) {
        size_t length = round_up(LENGTHS[i].least_calls, period);
        if (length > count || length == tried)
            continue;
        tried = length;
        turn_graph *longer = find_graph(calls, length);
        if (!longer && is_worth_building(self, calls, length, max_u64(chosen->call_count, period),
                                         LENGTHS[i].uses))
            longer = add_graph(self, calls, length);
        chosen = longer ? longer : chosen;
    }
    return chosen;
}

cleave_status player_play(player *self, const replayed_call *calls, size_t count,
                          backend_stream *stream)
{
    for (size_t done = 0; done < count;) {
        turn_graph *graph = choose_graph(self, calls + done, count - done);
        TRY(turn_graph_launch(graph, calls + done, stream));
        done += graph->call_count;
    }
    return CLEAVE_OK;
}
