/* What the halo exchange adds to a step. */
#include "cases/rows.h"
#include "inputs.h"
#include "solver.h"

enum {
    MOVED,
    WITHOUT,
    WITH,
    COST
};

static const table_form FORM = {
    "exchange",
    "A 5-point step, in turns with the same launch repeated without swapping its arrays, which "
    "moves nothing. Both are checked against one partition.",
    .columns = {[MOVED] = {"moved_kibibytes", "KiB a step", 1, false},
                [WITHOUT] = {"without_us", "without, us", 1, false},
                [WITH] = {"with_us", "with, us", 1, false},
                [COST] = {"cost_us", "the exchange, us", 1, true}},
    .headline = COST, .chart = CHART_BARS};

typedef struct trial {
    plate_size size;
    cleave_route transfers;
} trial;

static bool count_moved(const solver *side, uint64_t *bytes)
{
    cleave_stats stats;
    if (!SUCCEEDS(cleave_context_stats(side->context, &stats)))
        return false;
    *bytes = stats.direct_bytes + stats.staged_bytes + stats.sent_bytes;
    return ranks_sum(company_meeting(), bytes);
}

static bool set_up(const bench *run, const field *plate, solver_desc desc, solver *side,
                   uint64_t *bytes_a_step)
{
    fleet first = fleet_part(&run->devices, 0, 1);
    solver alone = {0};
    uint64_t before = 0, after = 0;
    /* Data has settled once each array has been written. */
    bool ready = solver_on_cleave(plate, &run->devices, desc, side) &&
                 solver_on_cleave(plate, &first, desc, &alone) &&
                 solvers_agree(&alone, side, plate, steps_to_check(run) + 2) &&
                 count_moved(side, &before) && side->steps.run(side->steps.work, 2) &&
                 count_moved(side, &after);
    *bytes_a_step = (after - before) / 2;
    solver_destroy(&alone);
    return ready;
}

static bool fill_row(const bench *run, const void *subject, row *line)
{
    const trial *wish = subject;
    solver_desc swapped = {.transfers = wish->transfers};
    solver_desc unswapped = {.loop = LOOP_UNSWAPPED, .transfers = wish->transfers};
    field plate = {0};
    solver with = {0}, without = {0};
    uint64_t moved = 0, unexpected = 0;
    contest_times times = {0};
    bool measured = plate_create(wish->size.width, wish->size.height, &plate) &&
                    set_up(run, &plate, swapped, &with, &moved) &&
                    set_up(run, &plate, unswapped, &without, &unexpected) &&
                    contest_time(without.steps, with.steps, fine_rules(run), &times);
    line->figures[MOVED] = summary_single((double)moved / 1024);
    line->figures[WITHOUT] = summary_scaled(times.reference, 1e6);
    line->figures[WITH] = summary_scaled(times.candidate, 1e6);
    line->figures[COST] = summary_scaled(times.excess, 1e6);
    SET_TEXT(line->note, "%s", unexpected ? "the shares changed, so both loops moved data" : "");
    solver_destroy(&with);
    solver_destroy(&without);
    field_destroy(&plate);
    return measured;
}

bool bench_exchange(const bench *run)
{
    bench able = skipping_if(run, run->devices.count == 1, "one partition exchanges nothing");
    bool added = results_begin(run->out, &FORM, "The cost of a halo exchange");
    for (int i = 0; added && i < 2 * plate_size_count(run); i++) {
        trial wish = {plate_size_of(run, i / 2), i % 2 ? CLEAVE_ROUTE_STAGED : CLEAVE_ROUTE_AUTO};
        row line = {0};
        SET_TEXT(line.name, "exchange-%s%s", wish.size.name, i % 2 ? "-staged" : "");
        added = measure_row(&able, line, fill_row, &wish);
    }
    return added;
}
