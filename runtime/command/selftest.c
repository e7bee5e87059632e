/* cleave selftest: checks every launch style and link on this machine, and prints a report. */
#include "command.h"
#include "selftest_styles.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Enough pages that arrays are mapped in parts, and that a link's speed hides its latency. */
static const double ARRAY_PAGES = 3;
static const uint64_t LINK_PAGES = 8;
static const uint64_t USUAL_PAGE_BYTES = 64 << 10;

enum {
    ALONE,
    AS_CHOSEN,
    STAGED,
    AS_IN_A_LOOP,
    CONTEXTS
};

typedef struct selftest {
    cleave_context *contexts[CONTEXTS];
    uint64_t page_bytes;
    int side;
    uint32_t *cells[CONTEXTS];
    unsigned checks, failures;
} selftest;

static void print_machine(const char *selector)
{
    struct utsname system = {0};
    uname(&system);
    printf("cleave %s on %s %s, %s\n", cleave_version(), system.sysname, system.release,
           system.machine);
    for (char **entry = environ; *entry; entry++)
        if (strstr(*entry, "CLEAVE_") == *entry ||
            strstr(*entry, "CUDA_VISIBLE_DEVICES=") == *entry ||
            strstr(*entry, "CUDA_DEVICE_ORDER=") == *entry)
            puts(*entry);
    putchar('\n');
    cleave_devices *devices = NULL;
    if (cleave_devices_create(&(cleave_devices_desc){.devices = selector}, &devices) == CLEAVE_OK)
        cleave_devices_print(devices, stdout);
    cleave_devices_destroy(devices);
}

static cleave_status open_contexts(selftest *test, const char *selector)
{
    cleave_partition_info first;
    cleave_status status = cleave_context_create(&(cleave_context_desc){.devices = selector},
                                                 &test->contexts[AS_CHOSEN]);
    if (status == CLEAVE_OK)
        status = cleave_context_partition(test->contexts[AS_CHOSEN], 0, &first);
    if (status != CLEAVE_OK)
        return status;
    test->page_bytes = first.page_bytes ? first.page_bytes : USUAL_PAGE_BYTES;
    test->side = (int)sqrt(ARRAY_PAGES * (double)test->page_bytes / sizeof(uint32_t)) | 1;
    char alone[16] = "cpu:1";
    if (first.cuda_device >= 0)
        snprintf(alone, sizeof alone, "%d", first.cuda_device);
    status =
        cleave_context_create(&(cleave_context_desc){.devices = alone}, &test->contexts[ALONE]);
    if (status == CLEAVE_OK)
        status = cleave_context_create(
            &(cleave_context_desc){.devices = selector, .transfers = CLEAVE_ROUTE_STAGED},
            &test->contexts[STAGED]);
    if (status != CLEAVE_OK)
        return status;
    return cleave_context_create(&(cleave_context_desc){.devices = selector,
                                                        .overlap = CLEAVE_WHEN_ALWAYS,
                                                        .replay = CLEAVE_WHEN_ALWAYS},
                                 &test->contexts[AS_IN_A_LOOP]);
}

static bool run_style(const selftest *test, int context, size_t style)
{
    for (uint32_t i = 0; i < (uint32_t)(test->side * test->side); i++)
        test->cells[context][i] = i * 2654435761U;
    return style_run(test->contexts[context], style, test->side, test->cells[context]) == CLEAVE_OK;
}

static void check_style(selftest *test, size_t style)
{
    size_t bytes = (size_t)test->side * (size_t)test->side * sizeof(uint32_t);
    printf("  %-30s", style_name(style));
    const char *problem = run_style(test, ALONE, style) ? NULL : cleave_error_message();
    int context = ALONE;
    /* Between them these two put every kind of step in a graph that a stencil's loop has. */
    int contexts = style == STYLE_RAW || style == STYLE_REDUCTION ? CONTEXTS : AS_IN_A_LOOP;
    while (!problem && ++context < contexts) {
        if (!run_style(test, context, style))
            problem = cleave_error_message();
        else if (memcmp(test->cells[context], test->cells[ALONE], bytes) != 0)
            problem = "the bytes are not those of one device";
    }
    static const char *const where[CONTEXTS] = {"on one device", "as chosen", "with staging forced",
                                                "with edges first and as graphs"};
    if (problem)
        printf("FAILED %s: %s\n", where[context], problem);
    else
        puts("ok");
    fflush(stdout);
    test->checks++;
    test->failures += problem != NULL;
}

static void check_link(selftest *test, size_t from, size_t to)
{
    cleave_link_info link;
    test->checks++;
    printf("  %4zu %4zu ", from, to);
    if (cleave_link_measure(test->contexts[AS_CHOSEN], from, to, LINK_PAGES * test->page_bytes,
                            &link) != CLEAVE_OK) {
        printf(" FAILED: %s\n", cleave_error_message());
        test->failures++;
        return;
    }
    if (link.direct.bytes_per_second > 0)
        printf("%12.1f %7.1f ", link.direct.bytes_per_second / 1e9,
               link.direct.latency_seconds * 1e6);
    else
        printf("%12s %7s ", "-", "-");
    printf("%12.1f %7.1f  %s%s\n", link.staged.bytes_per_second / 1e9,
           link.staged.latency_seconds * 1e6, link.why_staged[0] ? "staged: " : "direct",
           link.why_staged);
    fflush(stdout);
}

static int gpu_of(const selftest *test, size_t partition)
{
    cleave_partition_info info = {.cuda_device = -1};
    cleave_context_partition(test->contexts[AS_CHOSEN], partition, &info);
    return info.cuda_device;
}

static void check_links(selftest *test)
{
    size_t count = cleave_context_partition_count(test->contexts[AS_CHOSEN]);
    if (count == 1) {
        puts("\nOne partition has no links.");
        return;
    }
    if (gpu_of(test, 0) == gpu_of(test, 1)) {
        puts("\nThe partitions are in one memory, so this measures no link between GPUs.");
        count = 2;
    }
    printf("\nLinks between partitions\n  %4s %4s %12s %7s %12s %7s  %s\n", "from", "to",
           "direct GB/s", "us", "staged GB/s", "us", "route");
    for (size_t from = 0; from < count; from++)
        for (size_t to = 0; to < count; to++)
            if (from != to)
                check_link(test, from, to);
}

static outcome run_checks(selftest *test, const char *selector)
{
    outcome opened = outcome_of(open_contexts(test, selector));
    if (opened != OUTCOME_DONE)
        return opened;
    for (int i = 0; i < CONTEXTS; i++) {
        test->cells[i] = calloc((size_t)test->side * (size_t)test->side, sizeof(uint32_t));
        if (!test->cells[i]) {
            failure_record("out of host memory");
            return OUTCOME_FAILED;
        }
    }
    printf("\nLaunch styles on %s, against one device\n",
           cleave_context_description(test->contexts[AS_CHOSEN]));
    for (size_t style = 0; style < STYLE_COUNT; style++)
        check_style(test, style);
    check_links(test);
    if (!test->failures) {
        printf("\nAll %u checks passed.\n", test->checks);
        return OUTCOME_DONE;
    }
    failure_record("%u of %u checks failed: attach this report to a bug", test->failures,
                   test->checks);
    return OUTCOME_FAILED;
}

outcome selftest_command(char **words)
{
    const char *selector = NULL;
    const flag table[] = {{"--devices", "SEL", flag_text, &selector, NULL,
                           "the devices to test (default: CLEAVE_DEVICES, else auto)"},
                          {0}};
    if (take_help(words)) {
        puts("Usage: cleave selftest [--devices SEL]\n\n"
             "Checks every launch style against one device, measures every link, and prints a\n"
             "report to attach to a bug.\n");
        flags_print_help(table, stdout);
        return OUTCOME_DONE;
    }
    if (!flags_parse(table, words))
        return OUTCOME_MISUSED;
    print_machine(selector);
    selftest test = {0};
    outcome result = run_checks(&test, selector);
    for (int i = 0; i < CONTEXTS; i++) {
        cleave_context_destroy(test.contexts[i]);
        free(test.cells[i]);
    }
    return result;
}
