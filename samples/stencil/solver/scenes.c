/* The built-in problems' inputs: balls before a backdrop. */
#include "stencil/solver/method.h"

#include <math.h>

enum {
    MOST_BALLS = 144
};

typedef struct scene {
    backdrop behind;
    ball balls[MOST_BALLS];
} scene;

/* The centre is in fractions of each side. */
static void add_ball(scene *made, const problem *posed, const double centre[3], double radius,
                     double value)
{
    ball *one = &made->balls[made->behind.ball_count++];
    *one = (ball){.radius = (float)radius, .value = (float)value};
    for (int axis = 0; axis < 3 && axis < posed->rank; axis++)
        one->centre[axis] = (float)(centre[axis] * (double)posed->shape[axis]);
}

/* Set like the seeds of a sunflower. In a cube every other one leaves the middle plane. */
static void add_hot_spots(scene *made, const problem *posed)
{
    const double golden_angle = M_PI * (3 - sqrt(5));
    const double nx = (double)posed->shape[0], ny = (double)posed->shape[1];
    const double reach = hypot(nx, ny) / 2;
    for (int seed = 0; seed < MOST_BALLS; seed++) {
        double out = sqrt((seed + 0.5) / MOST_BALLS), angle = seed * golden_angle;
        double centre[3] = {0.5 + reach * out * cos(angle) / nx,
                            0.5 + reach * out * sin(angle) / ny,
                            seed % 2 ? fmod(seed * M_SQRT2, 1) : 0.5};
        add_ball(made, posed, centre, reach * (0.064 - 0.04 * out) * (posed->rank - 1),
                 100 - 45 * out);
    }
}

static double shortest_side(const problem *posed)
{
    double side = INFINITY;
    for (int axis = 0; axis < posed->rank; axis++)
        side = fmin(side, (double)posed->shape[axis]);
    return side;
}

static bool paint(simulation *run, cleave_array *array, scene *made)
{
    cleave_kernel *kernel = NULL;
    cleave_array *balls = NULL;
    made->behind.free = grid_free_box(&run->cells);
    made->behind.axis = run->cells.posed.rank - 1;
    cleave_array_desc desc = {.label = "balls", .shape = {sizeof made->balls}};
    bool done =
        SUCCEEDS(cleave_module_kernel(run->field_module, "paint", &kernel)) &&
        SUCCEEDS(cleave_array_create(run->cells.context, &desc, &balls)) &&
        SUCCEEDS(cleave_array_upload(balls, made->balls)) &&
        GRID_LAUNCH(&run->cells, kernel, grid_shape_of_packs(&run->cells), WRITES_TILE(array),
                    CLEAVE_VALUE(made->behind), CLEAVE_READS(balls, .all = true));
    cleave_array_destroy(balls);
    return done;
}

bool simulation_paint_field(simulation *run)
{
    scene made = {0};
    if (run->cells.posed.equation == EQUATION_HEAT) {
        made.behind = (backdrop){.top = 20, .rise = 14};
        add_hot_spots(&made, &run->cells.posed);
    }
    return paint(run, simulation_field(run), &made);
}

bool simulation_paint_given(simulation *run)
{
    const problem *posed = &run->cells.posed;
    const double side = shortest_side(posed);
    scene made = {0};
    if (posed->equation == EQUATION_WAVE) {
        /* Rock that is faster further down, a dome of salt and a pocket of gas. */
        made.behind = (backdrop){.top = 2000, .rise = 1500};
        add_ball(&made, posed, (double[]){0.6, 0.5, 0.85}, 0.3 * side, 4500);
        add_ball(&made, posed, (double[]){0.3, 0.5, 0.45}, 0.08 * side, 1500);
    } else if (posed->equation == EQUATION_POISSON) {
        /* Charges of both signs. */
        add_ball(&made, posed, (double[]){0.3, 0.35, 0.5}, 0.12 * side + 0.5, 100);
        add_ball(&made, posed, (double[]){0.7, 0.6, 0.5}, 0.16 * side + 0.5, -60);
        add_ball(&made, posed, (double[]){0.4, 0.75, 0.5}, 0.06 * side + 0.5, 200);
    }
    return !run->given || paint(run, run->given, &made);
}
