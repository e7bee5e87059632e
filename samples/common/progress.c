#include "common/progress.h"

#include "common/wall_clock.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    TIME_COLUMNS = 17,
    LEAST_CELLS = 5,
    MOST_CELLS = 30
};

static const double seconds_between_drawings = 0.1;
static const double seconds_before_estimate = 1;

struct progress {
    pthread_mutex_t lock;
    const char *label; /* NULL if it is unseen */
    uint64_t done, total;
    double started, drawn;
    int drawn_columns;
};

static void describe_time_left(double part, double seconds, char *text, size_t bytes)
{
    text[0] = 0;
    if (part <= 0 || part >= 1 || seconds < seconds_before_estimate)
        return;
    int left = (int)fmin(ceil(seconds * (1 - part) / part), 999 * 3600);
    if (left < 60)
        snprintf(text, bytes, "  %d s left", left);
    else if (left < 3600)
        snprintf(text, bytes, "  %d min %d s left", left / 60, left % 60);
    else
        snprintf(text, bytes, "  %d h %d min left", left / 3600, left / 60 % 60);
}

void progress_describe(const char *label, double part, double seconds, int columns,
                       char line[PROGRESS_MAX_COLUMNS])
{
    columns = columns > 0 && columns < PROGRESS_MAX_COLUMNS ? columns : PROGRESS_MAX_COLUMNS;
    char left[40], bar[MOST_CELLS + sizeof " []"] = "";
    describe_time_left(part, seconds, left, sizeof left);
    int cells = columns - (int)(strlen(label) + sizeof " [] 100%") - TIME_COLUMNS - 1;
    cells = cells < MOST_CELLS ? cells : MOST_CELLS;
    if (cells >= LEAST_CELLS) {
        snprintf(bar, sizeof bar, " [%*s]", cells, "");
        memset(bar + 2, '#', (size_t)(part * cells));
    }
    snprintf(line, (size_t)columns, "%s%s %3d%%%s", label, bar, (int)(part * 100), left);
}

static void draw(progress *bar)
{
    struct winsize terminal = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
    bar->drawn = wall_seconds();
    char line[PROGRESS_MAX_COLUMNS];
    progress_describe(bar->label,
                      bar->done < bar->total ? (double)bar->done / (double)bar->total : 1,
                      bar->drawn - bar->started, terminal.ws_col, line);
    fprintf(stderr, "\r%-*s", bar->drawn_columns, line);
    bar->drawn_columns = (int)strlen(line);
}

progress *progress_start_unseen(void)
{
    progress *bar = calloc(1, sizeof *bar);
    if (bar)
        pthread_mutex_init(&bar->lock, NULL);
    return bar;
}

progress *progress_start(const char *label, uint64_t total)
{
    progress *bar = isatty(STDERR_FILENO) ? progress_start_unseen() : NULL;
    if (!bar)
        return NULL;
    bar->label = label;
    bar->total = total;
    bar->started = wall_seconds();
    draw(bar);
    return bar;
}

void progress_advance(progress *bar, uint64_t units)
{
    if (!bar)
        return;
    pthread_mutex_lock(&bar->lock);
    bar->done += units;
    if (bar->label &&
        (bar->done == bar->total || wall_seconds() - bar->drawn >= seconds_between_drawings))
        draw(bar);
    pthread_mutex_unlock(&bar->lock);
}

uint64_t progress_done(progress *bar)
{
    if (!bar)
        return 0;
    pthread_mutex_lock(&bar->lock);
    uint64_t done = bar->done;
    pthread_mutex_unlock(&bar->lock);
    return done;
}

void progress_finish(progress *bar)
{
    if (!bar)
        return;
    if (bar->label)
        fprintf(stderr, "\r%*s\r", bar->drawn_columns, "");
    pthread_mutex_destroy(&bar->lock);
    free(bar);
}
