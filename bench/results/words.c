#include "results/words.h"

#include <string.h>

phrase figure_in_words(const column *kind, summary figure)
{
    phrase words = {"-"};
    int decimals = kind->decimals;
    if (figure.count > 1 && kind->shows_range)
        SET_TEXT(words.text, "%.*f (%.*f%s%.*f)", decimals, figure.median, decimals, figure.least,
                 figure.least < 0 ? " to " : "-", decimals, figure.most);
    else if (figure.count)
        SET_TEXT(words.text, "%.*f", decimals, figure.median);
    return words;
}

phrase target_in_words(const table_form *form, const row *judged)
{
    static const char *const verdicts[] = {
        [VERDICT_MET] = "met", [VERDICT_MISSED] = "MISSED", [VERDICT_SKIPPED] = "skipped"};
    phrase words = {""};
    if (judged->goal.kind != NO_TARGET)
        SET_TEXT(words.text, "at %s %g: %s", judged->goal.kind == AT_MOST ? "most" : "least",
                 judged->goal.bound, verdicts[row_verdict(form, judged)]);
    return words;
}

void write_hardware(FILE *out, const host_hardware *hardware, text_format format)
{
    const struct listed_gpu *gpus = hardware->gpus;
    if (hardware->ranks)
        fprintf(out, "%zu ranks on %zu node%s, and rank 0 sees ", hardware->ranks, hardware->nodes,
                hardware->nodes == 1 ? "" : "s");
    for (size_t i = 0, alike = 0; i < hardware->gpu_count; i += alike) {
        alike = 1;
        while (i + alike < hardware->gpu_count && strcmp(gpus[i].name, gpus[i + alike].name) == 0)
            alike++;
        fprintf(out, "%zu x %s", alike, hardware->is_simulated ? "simulated " : "");
        text_write(out, gpus[i].name, format);
        fprintf(out, " (%d SMs), ", gpus[i].multiprocessors);
    }
    if (!hardware->gpu_count)
        fputs("no GPU, ", out);
    if (hardware->driver_version)
        fprintf(out, "driver for CUDA %u.%u, ", hardware->driver_version / 1000,
                hardware->driver_version % 1000 / 10);
    fprintf(out, "%d CPUs (", hardware->cpu_count);
    text_write(out, hardware->cpu, format);
    fprintf(out, "), %.0f GiB", (double)hardware->memory_bytes / 0x1p30);
    fputs(*hardware->settings ? ", under " : "", out);
    text_write(out, hardware->settings, format);
}

void write_caveats(FILE *out, const table *tables, size_t count)
{
    const char *written[DEVICES_MODELLED + 2];
    size_t written_count = 0;
    for (const table *figures = tables; figures < tables + count; figures++) {
        for (const row *line = figures->rows; line < figures->rows + figures->row_count; line++) {
            const char *caveat = line->is_skipped ? NULL : devices_caveat(&line->devices);
            for (size_t i = 0; i < written_count; i++)
                caveat = caveat == written[i] ? NULL : caveat;
            if (caveat)
                fprintf(out, "%s\n", written[written_count++] = caveat);
        }
    }
}
