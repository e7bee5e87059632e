/* A list of GPUs as text. */
#include "api/entry.h"

#include "base/numbers.h"

#include <stdarg.h>
#include <string.h>

static const char *const HEADINGS[] = {"CUDA", "smi",     "Name", "Memory", "Free", "SMs",
                                       "CC",   "Display", "NUMA", "CPUs",   "PCI",  "UUID"};

enum {
    COLUMNS = COUNT_OF(HEADINGS),
    CELL_BYTES = 256
};

typedef struct row {
    char cells[COLUMNS][CELL_BYTES];
    size_t count;
} row;

__attribute__((format(printf, 2, 3))) static void add_cell(row *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->cells[line->count++], CELL_BYTES, format, arguments);
    va_end(arguments);
}

static void add_if_known(row *line, int32_t number)
{
    if (number < 0)
        add_cell(line, "?");
    else
        add_cell(line, "%d", number);
}

/* Row 0 is the headings. */
static cleave_status fill_row(const cleave_devices *devices, int position, row *line)
{
    static const char *const displays[] = {"no", "watchdog", "yes"};
    line->count = 0;
    if (position == 0) {
        for (size_t i = 0; i < COLUMNS; i++)
            add_cell(line, "%s", HEADINGS[i]);
        return CLEAVE_OK;
    }
    cleave_gpu_info gpu;
    TRY(cleave_devices_gpu(devices, position - 1, &gpu));
    add_cell(line, "%d", gpu.cuda_device);
    add_if_known(line, gpu.smi_index);
    add_cell(line, "%s", gpu.name);
    add_cell(line, "%s", bytes_in_words(gpu.memory_bytes).text);
    add_cell(line, "%s", gpu.free_bytes < 0 ? "?" : bytes_in_words((uint64_t)gpu.free_bytes).text);
    add_cell(line, "%d", gpu.multiprocessors);
    add_cell(line, "%d.%d", gpu.architecture / 10, gpu.architecture % 10);
    add_cell(line, "%s", displays[gpu.display]);
    add_if_known(line, gpu.numa_node);
    add_cell(line, "%s", *gpu.cpus ? gpu.cpus : "?");
    add_cell(line, "%s", gpu.pci_address);
    add_cell(line, "%s", gpu.uuid);
    return CLEAVE_OK;
}

static cleave_status print_facts(const cleave_devices *devices, int count, FILE *stream)
{
    row line;
    uint64_t widths[COLUMNS] = {0};
    for (int position = 0; position <= count; position++) {
        TRY(fill_row(devices, position, &line));
        for (size_t i = 0; i < COLUMNS; i++)
            widths[i] = max_u64(widths[i], strlen(line.cells[i]));
    }
    for (int position = 0; position <= count; position++) {
        TRY(fill_row(devices, position, &line));
        for (size_t i = 0; i + 1 < COLUMNS; i++)
            fprintf(stream, "%-*s  ", (int)widths[i], line.cells[i]);
        fprintf(stream, "%s\n", line.cells[COLUMNS - 1]);
    }
    return CLEAVE_OK;
}

static cleave_status print_reasons(const cleave_devices *devices, int count, FILE *stream)
{
    fputc('\n', stream);
    for (int i = 0; i < count; i++) {
        cleave_gpu_info gpu;
        TRY(cleave_devices_gpu(devices, i, &gpu));
        fprintf(stream, "GPU %d is %s: %s\n", i, gpu.order < 0 ? "left out" : "chosen", gpu.reason);
    }
    return CLEAVE_OK;
}

static const char *peer_mark(const cleave_devices *devices, int reader, int owner)
{
    bool capable = false;
    if (cleave_devices_peer(devices, reader, owner, &capable) != CLEAVE_OK)
        return "?";
    if (reader == owner)
        return "-";
    return capable ? "yes" : "no";
}

static void print_peers(const cleave_devices *devices, int count, FILE *stream)
{
    fprintf(stream, "\nPeer access that CUDA claims, from each row's GPU to each column's:\n%4s",
            "");
    for (int owner = 0; owner < count; owner++)
        fprintf(stream, "%4d", owner);
    for (int reader = 0; reader < count; reader++) {
        fprintf(stream, "\n%4d", reader);
        for (int owner = 0; owner < count; owner++)
            fprintf(stream, "%4s", peer_mark(devices, reader, owner));
    }
    fputc('\n', stream);
}

cleave_status cleave_devices_print(const cleave_devices *devices, FILE *stream)
{
    REQUIRE(stream);
    cleave_devices_info summary;
    TRY(cleave_devices_summary(devices, &summary));
    int count = (int)summary.gpu_count;
    if (count == 0) {
        fprintf(stream, "There is no GPU: %s\n", summary.why_none);
    } else {
        TRY(print_facts(devices, count, stream));
        TRY(print_reasons(devices, count, stream));
    }
    if (count > 1)
        print_peers(devices, count, stream);
    fprintf(stream, "\nChosen: %s", summary.description);
    for (uint32_t i = 0; i < summary.chosen_count; i++)
        fprintf(stream, "%s%d", i ? "," : " (CUDA ", summary.chosen[i]);
    fputs(summary.chosen_count ? ")\n" : "\n", stream);
    return ferror(stream) ? FAIL(CLEAVE_ERROR_SYSTEM, "the list of GPUs could not be written")
                          : CLEAVE_OK;
}
