/* A bar with the time left, drawn on stderr when that is a terminal. */
#ifndef COMMON_PROGRESS_H
#define COMMON_PROGRESS_H

#include <stdint.h>

enum {
    PROGRESS_MAX_COLUMNS = 80
};

typedef struct progress progress;

/* For `total` units of work. The caller keeps the label alive. Gives NULL where nothing will be
 * drawn. The calls below accept NULL, so a quiet run simply starts no bar. */
progress *progress_start(const char *label, uint64_t total);

/* One that only counts, for a part of the work that another process draws. */
progress *progress_start_unseen(void);

/* From any thread. */
void progress_advance(progress *bar, uint64_t units);
uint64_t progress_done(progress *bar);

/* Wipes the bar from the terminal and frees it. */
void progress_finish(progress *bar);

/* What is drawn when `part` of the work, from 0 to 1, has taken `seconds`. It is shorter than
 * `columns`, so that the terminal does not wrap it. */
void progress_describe(const char *label, double part, double seconds, int columns,
                       char line[PROGRESS_MAX_COLUMNS]);

#endif
