/* cleave-recon: CT reconstruction across the partitions. */
#include "cli/flags.h"
#include "recon/command.h"

#include <malloc.h>
#include <signal.h>

enum {
    LARGE_BLOCK_BYTES = 1 << 18
};

static bool names_phantom(char *const *words)
{
    return words[0] && strcmp(words[0], "phantom") == 0;
}

static outcome run(char *const *words, job_ranks *ranks)
{
    if (!flags_mention(words, "--version"))
        return names_phantom(words) ? phantom_command(words + 1, ranks)
                                    : reconstruct_command(words, ranks);
    if (job_is_first_rank(ranks))
        printf("cleave-recon %s\n", cleave_version());
    return OUTCOME_DONE;
}

int main(int argc, char **argv)
{
    /* A write past the job's file size limit is then an error like any other. */
    signal(SIGXFSZ, SIG_IGN);
    /* Or each reading thread would keep the large buffers that it has freed, beyond --memory. */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);

    char *const *words = argv + (argc > 0);
    job_ranks *ranks = NULL;
    const outcome result =
        outcome_after_output(job_start(&ranks) ? run(words, ranks) : OUTCOME_FAILED);
    if (job_is_first_rank(ranks))
        outcome_explain(result, "cleave-recon", names_phantom(words) ? "phantom" : NULL);
    /* Only now, since a launcher ends all ranks as soon as one exits with a failure. */
    job_end(ranks);
    return (int)result;
}
