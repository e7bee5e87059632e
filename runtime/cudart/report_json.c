/* The report as a JSON file. */
#include "cli/json_output.h"
#include "cudart/report.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static json_t *kernel_value(const kernel_tally *kernel)
{
    bool has_reason = kernel->pieces <= 1 && kernel->why_whole[0];
    return json_pack("{so sI sI sI so}", "name", json_any_text(kernel->name), "launches",
                     (json_int_t)kernel->launches, "pieces", (json_int_t)kernel->pieces,
                     "bytes_moved", (json_int_t)kernel->bytes_moved, "why_not_split",
                     has_reason ? json_any_text(kernel->why_whole) : json_null());
}

static json_t *run_value(const run_tally *run)
{
    json_t *kernels = json_array(), *partitions = json_array();
    int failed = 0;
    for (const kernel_tally *kernel = run->kernels; kernel; kernel = kernel->next)
        if (kernel->launches)
            failed |= json_array_append_new(kernels, kernel_value(kernel));
    for (size_t p = 0; p < run->partition_count; p++)
        failed |= json_array_append_new(
            partitions, json_pack("{so sI}", "device", json_any_text(run->partitions[p].device),
                                  "peak_bytes", (json_int_t)run->partitions[p].peak_bytes));
    json_t *value = json_pack("{so so}", "kernels", kernels, "partitions", partitions);
    if (!failed)
        return value;
    json_decref(value);
    return NULL;
}

static bool replace_file(const json_t *value, const char *path)
{
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.tmp", path, (long)getpid());
    if (json_save(value, draft, "wxe") && rename(draft, path) == 0)
        return true;
    int reason = errno;
    unlink(draft);
    errno = reason;
    return false;
}

bool report_save_json(const run_tally *run, const char *path)
{
    json_t *value = run_value(run);
    if (!value) {
        errno = ENOMEM;
        return false;
    }
    /* A pipe, a device or a link, such as /dev/stdout, must be written to and not replaced. */
    struct stat found;
    bool is_special = lstat(path, &found) == 0 && !S_ISREG(found.st_mode);
    bool saved = is_special ? json_save(value, path, "we") : replace_file(value, path);
    json_decref(value);
    return saved;
}
