/* The parts of a circle that the views cover, in whatever order they were taken. */
#ifndef RECON_SOLVER_ORBIT_H
#define RECON_SOLVER_ORBIT_H

#include "cli/failure.h"

enum {
    MOST_OPENINGS = 16
};

typedef struct station {
    double place; /* in radians from the view that follows the widest gap */
    int view;
} station;

/* A gap that the views beside it do not stand for. They reach half a step into it. */
typedef struct opening {
    double start, end;
} opening;

typedef struct orbit {
    station *stations; /* by rising place */
    int count;
    double period;
    opening openings[MOST_OPENINGS];
    int opening_count;
    double length; /* the period, less the openings */
    double step;   /* the usual gap between views that differ */
} orbit;

/* Angles that are a period apart count as the same. The period is a whole turn or half of one.
 * Refuses views that all have one angle. */
bool orbit_trace(const double *angles, int count, double period, orbit *traced);
void orbit_destroy(orbit *path);

static inline bool orbit_is_closed(const orbit *path)
{
    return path->opening_count == 0;
}

/* Every second station, from the first or the second. The views keep their numbers. */
bool orbit_thin(const orbit *path, int first, orbit *thinned);

/* Lets the views beside each opening stand for it. */
void orbit_close(orbit *path);

/* From a place to the nearest opening: 0 in one, and infinite with none. */
double orbit_clearance(const orbit *path, double place);

/* The angle that each view stands for, by view. Views that repeat each other share one. */
void orbit_shares(const orbit *path, float *shares);

#endif
