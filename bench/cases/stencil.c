/* The solvers of cleave-stencil, beside a copy and beside one partition. */
#include "cases/plain_cuda.h"
#include "cases/rows.h"
#include "stencil/solver/simulation.h"

#include <inttypes.h>

enum {
    RATE = 0,
    COPY_RATE,
    COPY_SHARE,
    ONE_RATE = 1,
    OVER_ONE,
    CHECKED_STEPS = 23,
    CHECKING_SLABS = 3,
};

#define CHECK                                                                                     \
    "The built-in problem, after a check of its sum and its sum of squares against single steps " \
    "on 3 slabs. "
#define RATE_COLUMN [RATE] = {"gigacells_per_s", "Gcell/s", 0, true}
#define BESIDE_A_COPY                                                                       \
    .columns = {RATE_COLUMN, [COPY_RATE] = {"copy_gb_per_s", "cudaMemcpy, GB/s", 0, false}, \
                [COPY_SHARE] = {"copy_share", "share of the copy", 3, true}},               \
    .chart = CHART_BARS

static const table_form SINGLE_FORM = {
    "stencil",
    CHECK "It takes turns with cudaMemcpy of a field within the first GPU. A heat step counts a "
          "value read and one written for each cell, a wave step four in all, and an iteration of "
          "conjugate gradients 13.",
    BESIDE_A_COPY, .headline = COPY_SHARE};
static const table_form FUSED_FORM = {"stencil-fused",
                                      CHECK "The depth is the one that the solver chose.",
                                      BESIDE_A_COPY, .headline = RATE};
static const table_form SPLIT_FORM = {
    "stencil-split", CHECK "It takes turns with one partition.",
    .columns = {RATE_COLUMN, [ONE_RATE] = {"one_gigacells_per_s", "one partition", 0, false},
                [OVER_ONE] = {"over_one", "time, over one partition", 3, true}},
    .headline = OVER_ONE, .chart = CHART_BARS};

typedef struct workload {
    const char *name;
    problem posed;
    uint32_t depth;
    double least; /* the target, or 0 */
} workload;

#define PLATE(wide)                                        \
    {                                                      \
        EQUATION_HEAT, 2, {16384}, wide, .heat.alpha = 0.2 \
    }
#define CUBE(wide, corners)                                       \
    {                                                             \
        EQUATION_HEAT, 3, {1024}, wide, .heat = { 0.15, corners } \
    }
#define WAVE(wide)                                                           \
    {                                                                        \
        EQUATION_WAVE, 3, {768}, wide,                                       \
            {{EDGE_ABSORBING, 0}, {EDGE_ABSORBING, 0}, {EDGE_ABSORBING, 0}}, \
            .spacing = 10, .wave.has_source = true                           \
    }

static const workload SINGLE[] = {
    {"heat2d-f32", PLATE(false), 1, 0.9},
    {"heat2d-f64", PLATE(true), 1, 0.9},
    {"heat3d-f32", CUBE(false, false), 1, 0.9},
    {"heat3d-f64", CUBE(true, false), 1, 0.9},
    {"heat27-f32", CUBE(false, true), 1, 0},
    {"heat27-f64", CUBE(true, true), 1, 0},
    {"wave3d-f32", WAVE(false), 1, 0.7},
    {"wave3d-f64", WAVE(true), 1, 0},
    {"poisson-f64", {EQUATION_POISSON, 2, {16384}, true, .spacing = 1, .tolerance = 1e-300}, 1, 0},
    {0},
};

static const workload FUSED[] = {
    {"fused2d-f64", PLATE(true), 0, 1200},
    {"fused3d-f64", CUBE(true, false), 0, 400},
    {"fused27-f64", CUBE(true, true), 0, 0},
    {"fused2d-f32", PLATE(false), 0, 0},
    {"fused3d-f32", CUBE(false, false), 0, 0},
    {"fused27-f32", CUBE(false, true), 0, 0},
    {0},
};

static const workload SPLIT[] = {
    {"split2d-f64", PLATE(true), 0, 0},
    {"split3d-f64", CUBE(true, false), 0, 0},
    {0},
};

typedef struct runner {
    cleave_context *context;
    simulation *solver;
    int steps_a_turn;
} runner;

static bool start_built_in(simulation *solver)
{
    return simulation_paint_field(solver) && simulation_paint_given(solver) &&
           simulation_start(solver) &&
           (!simulation_status_of(solver).has_ended ||
            FAILURE("the grid is too small to iterate on"));
}

/* An iteration that ends starts again, or the steps that it left out would count as taken. */
static bool take_turns(void *work, int turns)
{
    const runner *side = work;
    const uint64_t last = simulation_status_of(side->solver).steps_done +
                          (uint64_t)turns * (uint64_t)side->steps_a_turn;
    for (simulation_status now; (now = simulation_status_of(side->solver)).steps_done < last;)
        if ((now.has_ended && !start_built_in(side->solver)) ||
            !simulation_advance(side->solver, last - now.steps_done))
            return false;
    return SUCCEEDS(cleave_context_wait(side->context));
}

static bool begin(runner *side, const problem *posed, layout wanted, double sums[2])
{
    if (!simulation_create(side->context, posed, &wanted, &side->solver) ||
        !start_built_in(side->solver) || !simulation_advance(side->solver, CHECKED_STEPS))
        return false;
    side->steps_a_turn = (int)simulation_status_of(side->solver).depth;
    cleave_array *field = simulation_field(side->solver);
    for (int i = 0; i < 2; i++) {
        cleave_reduce_desc desc = {i ? CLEAVE_REDUCE_DOT : CLEAVE_REDUCE_SUM,
                                   posed->is_double ? CLEAVE_FLOAT64 : CLEAVE_FLOAT32,
                                   .other = i ? field : NULL};
        cleave_result result;
        if (!SUCCEEDS(cleave_array_reduce(field, &desc, &result)))
            return false;
        sums[i] = result.value;
    }
    return true;
}

static void close_runner(runner *side)
{
    simulation_destroy(side->solver);
    cleave_context_destroy(side->context);
}

static bool find_expected(const fleet *devices, const problem *posed, double sums[2])
{
    runner checker = {0};
    fleet slabs = fleet_sharing(devices, CHECKING_SLABS);
    slabs.kind = devices->kind == DEVICES_CPU ? DEVICES_CPU : slabs.kind;
    bool found = fleet_open(&slabs, (cleave_context_desc){0}, &checker.context) &&
                 begin(&checker, posed, (layout){.parts = {1, posed->rank == 3}, .depth = 1}, sums);
    close_runner(&checker);
    return found;
}

static bool open_checked(runner *side, const fleet *devices, const workload *load)
{
    const bool checks = is_first_rank(company_meeting());
    double expected[2] = {0}, found[2] = {0};
    return company_succeeds(!checks || find_expected(devices, &load->posed, expected)) &&
           company_succeeds(!fleet_is_here(devices) ||
                            (fleet_open(devices, (cleave_context_desc){0}, &side->context) &&
                             begin(side, &load->posed, (layout){.depth = load->depth}, found))) &&
           company_succeeds(
               !checks || (found[0] == expected[0] && found[1] == expected[1]) ||
               FAILURE("the result is not that of single steps on slabs, so it is not timed"));
}

typedef struct plain_copy {
    char *both;
    size_t bytes;
} plain_copy;

static bool copy_plainly(void *work, int times)
{
    const plain_copy *copy = work;
    for (int i = 0; i < times; i++)
        if (!cuda_succeeds(cudaMemcpyAsync(copy->both + copy->bytes, copy->both, copy->bytes,
                                           cudaMemcpyDeviceToDevice, NULL)))
            return false;
    return cuda_succeeds(cudaDeviceSynchronize());
}

static bool prepare_copy(const bench *run, const runner *side, plain_copy *copy)
{
    const problem *posed = simulation_problem(side->solver);
    copy->bytes = ((size_t)problem_cells(posed) * problem_value_bytes(posed) + 255) / 256 * 256;
    return cuda_succeeds(cudaSetDevice(run->devices.members[0].gpu)) &&
           cuda_succeeds(cudaMalloc((void **)&copy->both, 2 * copy->bytes)) &&
           cuda_succeeds(cudaMemset(copy->both, 0x5A, copy->bytes));
}

static double gigacells_a_turn(const runner *side)
{
    return 1e-9 * problem_cells(simulation_problem(side->solver)) * side->steps_a_turn;
}

static bool fill_beside_a_copy(const bench *run, const void *subject, row *line)
{
    runner side = {0};
    plain_copy copy = {0};
    contest_times times;
    bool has_baseline = fleet_has_real_gpus(&run->devices);
    bool measured = open_checked(&side, &run->devices, subject) &&
                    (!has_baseline || prepare_copy(run, &side, &copy)) &&
                    contest_time((contestant){has_baseline ? copy_plainly : NULL, &copy},
                                 (contestant){take_turns, &side}, run->wish->rules, &times);
    if (measured) {
        double gigabytes =
            gigacells_a_turn(&side) * simulation_status_of(side.solver).bytes_per_cell;
        double copied = 2e-9 * (double)copy.bytes;
        line->figures[RATE] = summary_inverse(times.candidate, gigacells_a_turn(&side));
        line->figures[COPY_RATE] = summary_inverse(times.reference, copied);
        line->figures[COPY_SHARE] = summary_inverse(times.ratio, gigabytes / copied);
        SET_TEXT(line->note, "depth %d%s%s", side.steps_a_turn, has_baseline ? "" : "; ",
                 has_baseline ? "" : BASELINE_NEEDS_A_GPU);
    }
    if (copy.both)
        cudaFree(copy.both);
    close_runner(&side);
    return measured;
}

static bool fill_beside_one(const bench *run, const void *subject, row *line)
{
    runner one = {0}, split = {0};
    fleet first = fleet_part(&run->devices, 0, 1);
    contest_times times;
    bool measured = open_checked(&one, &first, subject) &&
                    open_checked(&split, &run->devices, subject) &&
                    contest_time(one.solver ? (contestant){take_turns, &one} : ELSEWHERE,
                                 (contestant){take_turns, &split}, fine_rules(run), &times);
    if (measured && one.solver) {
        line->figures[RATE] = summary_inverse(times.candidate, gigacells_a_turn(&split));
        line->figures[ONE_RATE] = summary_inverse(times.reference, gigacells_a_turn(&one));
        line->figures[OVER_ONE] =
            summary_scaled(times.ratio, (double)one.steps_a_turn / split.steps_a_turn);
        SET_TEXT(line->note, "depth %d", split.steps_a_turn);
    }
    close_runner(&one);
    close_runner(&split);
    return measured;
}

/* The usual side, and then one that is a multiple of nothing. */
static bool add_rows(const bench *run, const workload *load, row_filler fill, target goal)
{
    const bool is_flat = load->posed.rank == 2;
    const uint64_t given = is_flat ? run->wish->plate[0] : run->wish->cube;
    const uint64_t usual = size_or(run, given, load->posed.shape[0], is_flat ? 32 : 12);
    const uint64_t odd = usual == 16384 ? 16001 : usual == 1024 ? 1009 : 761;
    for (int turn = 0; turn < (run->has_targets && goal.bound > 0 ? 2 : 1); turn++) {
        workload sized = *load;
        uint64_t side = turn ? odd : usual;
        sized.posed.shape[0] = side;
        sized.posed.shape[1] = is_flat && given ? run->wish->plate[1] : side;
        sized.posed.shape[2] = is_flat ? 1 : side;
        sized.posed.wave.sponge_cells = side / 25;
        sized.posed.wave.source =
            (grid_cell){{(int64_t)side / 2, (int64_t)side / 2, (int64_t)side / 4}};
        row line = {.goal = goal.bound > 0 ? target_if(run, goal) : (target){0}};
        SET_TEXT(line.name, "%s-%" PRIu64, load->name, side);
        if (!measure_row(run, line, fill, &sized))
            return false;
    }
    return true;
}

bool bench_stencil_speeds(const bench *run)
{
    bool added = results_begin(run->out, &SINGLE_FORM, "Single stencil steps");
    for (const workload *load = SINGLE; added && load->name; load++)
        added = add_rows(run, load, fill_beside_a_copy, (target){AT_LEAST, load->least});
    added = added && results_begin(run->out, &FUSED_FORM, "Fused heat steps");
    for (const workload *load = FUSED; added && load->name; load++)
        added = add_rows(run, load, fill_beside_a_copy, (target){AT_LEAST, load->least});
    return added;
}

bool bench_stencil_split(const bench *run)
{
    bool added = results_begin(run->out, &SPLIT_FORM, "Fused heat steps on several partitions");
    for (const workload *load = SPLIT; added && load->name; load++)
        added = add_rows(run, load, fill_beside_one, (target){AT_MOST, 1.05});
    return added;
}

bool bench_stencil(const bench *run)
{
    bench first = *run;
    first.devices = fleet_part(&run->devices, 0, 1);
    return bench_stencil_speeds(&first) && (run->devices.count == 1 || bench_stencil_split(run));
}
