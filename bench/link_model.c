#include "link_model.h"

#include <math.h>

/* What splitting added to a step of heat-1024 on one H100, where there is next to no work. */
static const double SPLIT_SECONDS = 3.8e-6;

modelled_step model_step(const cleave_explain_load *loads, size_t count, double alone_seconds,
                         link_figures link)
{
    double blocks = 0;
    for (size_t i = 0; i < count; i++)
        blocks += (double)loads[i].blocks;
    modelled_step step = {0};
    for (const cleave_explain_load *load = loads; load < loads + count; load++) {
        double compute = alone_seconds * (double)load->blocks / blocks;
        double bytes = fmax((double)load->received_bytes, (double)load->sent_bytes);
        double exchange =
            (double)load->sources * link.latency_seconds + bytes / link.bytes_a_second;
        step.exchange = fmax(step.exchange, exchange);
        step.exposed = fmax(step.exposed, SPLIT_SECONDS + compute + exchange);
        step.hidden = fmax(step.hidden, SPLIT_SECONDS + fmax(compute, exchange));
    }
    return step;
}
