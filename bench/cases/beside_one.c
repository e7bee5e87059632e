#include "cases/beside_one.h"

bool beside_one_open(const bench *run, cleave_route transfers, cleave_context **one,
                     cleave_context **split)
{
    fleet first = fleet_part(&run->devices, 0, 1);
    return fleet_open(&run->devices, (cleave_context_desc){.transfers = transfers}, split) &&
           company_succeeds(fleet_open(&first, (cleave_context_desc){0}, one));
}

bool beside_one_time(const bench *run, contestant one, contestant split, double bytes_a_step,
                     row *line)
{
    contest_times times;
    if (!contest_time(is_first_rank(company_meeting()) ? one : ELSEWHERE, split, run->wish->rules,
                      &times))
        return false;
    const summary figures[] = {summary_scaled(times.reference, 1e6),
                               summary_scaled(times.candidate, 1e6), times.ratio,
                               summary_inverse(times.reference, 1e-9 * bytes_a_step),
                               summary_inverse(times.candidate, 1e-9 * bytes_a_step)};
    memcpy(line->figures, figures, sizeof figures);
    return true;
}
