/* The arguments that the stencil kernels take in structs. Cells count from the array's first. */
#ifndef STENCIL_TERMS_H
#define STENCIL_TERMS_H

enum {
    CORNER_SCALE = 30 /* of the 27-point sum over the Laplacian */
};

/* Cells outside it keep their values. On an axis whose ghosts follow their sources it has no end.
 */
typedef struct free_box {
    int low[3], high[3];
} free_box;

/* Damping grows with the square of the distance outside the calm box. */
typedef struct wave_step_terms {
    free_box calm;
    int source[3];
    float damping;  /* one cell outside, for each cell that the wave travels */
    double impulse; /* the source's term beside the Laplacian */
    double kick;    /* a half in the first step, which starts from rest, and then 1 */
} wave_step_terms;

/* Halving the rows of reflected edge cells makes the matrix symmetric. */
typedef struct poisson_rows {
    free_box free;
    free_box whole;
} poisson_rows;

/* In cells. */
typedef struct ball {
    float centre[3], radius, value;
} ball;

/* The value behind the balls: top + rise * depth^2, with a depth from 0 to 1 along the last axis.
 */
typedef struct backdrop {
    free_box free;
    float top, rise;
    int axis, ball_count;
} backdrop;

#endif
