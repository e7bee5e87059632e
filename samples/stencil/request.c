#include "stencil/request.h"

#include "cli/flags.h"

#include <errno.h>
#include <string.h>

#define INTO(reader, member) reader, offsetof(request, member)

static const double usual_checkpoint_seconds = 600;

static const struct definition {
    const char *name;
    flag_reader read; /* NULL for plain text */
    size_t offset;
} definitions[OPTION_COUNT] = {
    [OPTION_SIZE] = {"--size", INTO(read_size, size)},
    [OPTION_INPUT] = {.name = "--input"},
    [OPTION_VELOCITY] = {"--velocity", INTO(read_velocity, velocity)},
    [OPTION_RHS] = {.name = "--rhs"},
    [OPTION_PRECISION] = {"--precision", INTO(read_precision, is_double)},
    [OPTION_EDGES] = {"--edges", INTO(read_edges, edges)},
    [OPTION_ALPHA] = {"--alpha", INTO(flag_number, alpha)},
    [OPTION_POINTS] = {"--points", INTO(read_points, has_corners)},
    [OPTION_SPACING] = {"--spacing", INTO(read_positive, spacing)},
    [OPTION_TOLERANCE] = {"--tolerance", INTO(flag_number, tolerance)},
    [OPTION_DT] = {"--dt", INTO(read_positive, time_step)},
    [OPTION_FREQUENCY] = {"--frequency", INTO(read_positive, frequency)},
    [OPTION_SOURCE] = {"--source", INTO(read_source, source)},
    [OPTION_SPONGE] = {"--sponge", INTO(read_steps, sponge_cells)},
    [OPTION_FREE_SURFACE] = {"--free-surface", INTO(read_switch, has_free_surface)},
    [OPTION_RECEIVERS] = {.name = "--receivers"},
    [OPTION_STEPS] = {"--steps", INTO(read_steps, steps)},
    [OPTION_RESUME] = {.name = "--resume"},
    [OPTION_DEVICES] = {.name = "--devices"},
    [OPTION_PARTS] = {"--parts", INTO(read_parts, parts)},
    [OPTION_DEPTH] = {"--depth", INTO(read_depth, depth)},
    [OPTION_OUTPUT] = {.name = "--output"},
    [OPTION_PNG] = {.name = "--png"},
    [OPTION_TRACES] = {.name = "--traces"},
    [OPTION_SNAPSHOTS] = {.name = "--snapshots"},
    [OPTION_SNAPSHOT_EVERY] = {"--snapshot-every", INTO(read_period, snapshot_every)},
    [OPTION_SNAPSHOT_FORMAT] = {"--snapshot-format", INTO(read_formats, snapshot_formats)},
    [OPTION_CHECKPOINT] = {.name = "--checkpoint"},
    [OPTION_CHECKPOINT_EVERY] = {"--checkpoint-every", INTO(read_interval, checkpoint_every)},
    [OPTION_TRACE] = {.name = "--trace"},
};

/* Which solvers take which flags, in the order of the help. */
static const struct offer {
    solver_set solvers;
    option which;
    const char *placeholder, *help;
} offers[] = {
    {HEAT2D, OPTION_SIZE, "N|WxH", "run the built-in problem at this size (default: 640x400)"},
    {HEAT3D, OPTION_SIZE, "N|WxHxD", "run the built-in problem at this size (default: 48)"},
    {WAVE3D, OPTION_SIZE, "N|WxHxD", "the grid, in cells (default: that of the files, else 48)"},
    {POISSON, OPTION_SIZE, "N|WxH[xD]", "N is a square (default: that of the files, else 64)"},
    {HEATS, OPTION_STEPS, "N", "the run's total, after a resume too (default: 100)"},
    {WAVE3D, OPTION_STEPS, "N", "the run's total, after a resume too (default: 200)"},
    {POISSON, OPTION_STEPS, "N", "the most iterations (default: ample for the size)"},
    {HEATS, OPTION_INPUT, "F.npy", "start from this array instead"},
    {WAVE3D, OPTION_INPUT, "F.npy", "start from this field, at rest (default: zeros)"},
    {POISSON, OPTION_INPUT, "F.npy", "the first guess, with the fixed edges (default: zeros)"},
    {WAVE3D, OPTION_VELOCITY, "F.npy|V", "in m/s (default: a built-in model)"},
    {POISSON, OPTION_RHS, "F.npy", "f (default: built in, or zero with --input)"},
    {HEATS | WAVE3D, OPTION_PRECISION, "P", "float32 or float64 (default: float32, or as --input)"},
    {POISSON, OPTION_PRECISION, "P", "float32 or float64 (default: float64)"},
    {HEATS | POISSON, OPTION_EDGES, "RULE[,...]",
     "fixed (default), constant[=V], periodic, clamp, mirror or reflect"},
    {WAVE3D, OPTION_EDGES, "RULE[,...]",
     "absorbing (default), fixed, constant[=V], periodic, clamp, mirror or reflect"},
    {HEAT2D, OPTION_ALPHA, "A", "the rate of diffusion, 0 to 0.25 (default: 0.2)"},
    {HEAT3D, OPTION_ALPHA, "A", "the rate of diffusion (default: 0.15)"},
    {HEAT3D, OPTION_POINTS, "7|27", "the cells in the stencil (default: 7)"},
    {WAVE3D, OPTION_SPACING, "H", "between cells, in metres (default: 10)"},
    {POISSON, OPTION_SPACING, "H", "between cells (default: 1 / (longest side - 1))"},
    {POISSON, OPTION_TOLERANCE, "T", "the residual over its first (default: 1e-8; float32: 1e-5)"},
    {WAVE3D, OPTION_DT, "T", "the time step, in seconds (default: a stable one)"},
    {WAVE3D, OPTION_FREQUENCY, "F",
     "the source's peak, in Hz (default: one that the grid resolves)"},
    {WAVE3D, OPTION_SOURCE, "X,Y,Z|none",
     "in metres (default: central, a quarter deep; none with --input)"},
    {WAVE3D, OPTION_SPONGE, "CELLS",
     "an absorbing edge's thickness (default: 30, or a quarter side)"},
    {WAVE3D, OPTION_FREE_SURFACE, "", "the side at z = 0 absorbs nothing"},
    {WAVE3D, OPTION_RECEIVERS, "F",
     "text with x y z in metres on each line (default: a row along x)"},
    {WAVE3D, OPTION_TRACES, "F.npy", "write the receivers' samples, as steps x receivers"},
    {EVERY_SOLVER, OPTION_OUTPUT, "F",
     "write the result as .npy, or as VTK ImageData if F is *.vti"},
    {EVERY_SOLVER, OPTION_PNG, "F", "write a picture of the result"},
    {EVERY_SOLVER, OPTION_SNAPSHOTS, "FOLDER",
     "write a series of snapshots, with an index for ParaView"},
    {EVERY_SOLVER, OPTION_SNAPSHOT_EVERY, "N", "the steps between snapshots"},
    {EVERY_SOLVER, OPTION_SNAPSHOT_FORMAT, "LIST", "some of png, vti and npy (default: png,vti)"},
    {EVERY_SOLVER, OPTION_CHECKPOINT, "F",
     "save the run regularly, at its end and on SIGTERM or Ctrl-C"},
    {EVERY_SOLVER, OPTION_CHECKPOINT_EVERY, "N|T",
     "steps, or a time in s, min or h (default: 10min)"},
    {EVERY_SOLVER, OPTION_RESUME, "F", "go on from a checkpoint, on any devices"},
    {EVERY_SOLVER, OPTION_DEVICES, "SEL",
     "such as 0,2, share:4 or cpu:3 (default: CLEAVE_DEVICES, else auto)"},
    {EVERY_SOLVER, OPTION_PARTS, "CUTS",
     "slabs, pencils, blocks, or AxB[xC] with 0 for chosen (default: chosen)"},
    {HEATS, OPTION_DEPTH, "N", "the most steps fused into one pass (default: chosen)"},
    {EVERY_SOLVER, OPTION_TRACE, "F", "write a timeline for Perfetto (default: CLEAVE_TRACE)"},
};

typedef struct slot {
    request *into;
    option which;
} slot;

typedef struct flag_table {
    flag flags[OPTION_COUNT + 1];
    slot slots[OPTION_COUNT];
} flag_table;

static bool read_slot(const char *text, void *value)
{
    const slot *target = value;
    const struct definition *defined = &definitions[target->which];
    target->into->given[target->which] = text;
    return !defined->read || defined->read(text, (char *)target->into + defined->offset);
}

static void make_table(const solver *chosen, request *into, flag_table *table)
{
    flag *next = table->flags;
    for (const struct offer *each = offers; each < offers + sizeof offers / sizeof *offers;
         each++) {
        if (!(each->solvers & chosen->member))
            continue;
        slot *target = &table->slots[each->which];
        *target = (slot){into, each->which};
        *next++ = (flag){
            option_name(each->which), each->placeholder, read_slot, target, NULL, each->help};
    }
    *next = (flag){0};
}

static bool check_need(const request *asked, option which, option needed)
{
    return !asked->given[which] || asked->given[needed] ||
           FAILURE("%s needs %s too", option_name(which), option_name(needed));
}

static bool check_combination(const request *asked)
{
    if (asked->given[OPTION_SIZE] && asked->given[OPTION_INPUT])
        return FAILURE("give --size or --input, not both: a file has its own size");
    const bool keeps_traces = asked->given[OPTION_CHECKPOINT] || asked->given[OPTION_RESUME];
    return check_need(asked, OPTION_SNAPSHOTS, OPTION_SNAPSHOT_EVERY) &&
           check_need(asked, OPTION_SNAPSHOT_EVERY, OPTION_SNAPSHOTS) &&
           check_need(asked, OPTION_SNAPSHOT_FORMAT, OPTION_SNAPSHOTS) &&
           check_need(asked, OPTION_CHECKPOINT_EVERY, OPTION_CHECKPOINT) &&
           (keeps_traces || check_need(asked, OPTION_RECEIVERS, OPTION_TRACES));
}

bool request_parse(const solver *chosen, char *const *words, request *asked)
{
    *asked = (request){.solver = chosen,
                       .checkpoint_every = {.seconds = usual_checkpoint_seconds},
                       .snapshot_formats = {[SERIES_PNG] = true, [SERIES_VTI] = true}};
    flag_table table;
    make_table(chosen, asked, &table);
    return flags_parse(table.flags, words) && check_combination(asked);
}

void request_print_help(const solver *chosen, FILE *stream)
{
    fprintf(stream, "Usage: cleave-stencil %s [FLAGS]\n\n%s\n\n", chosen->name,
            chosen->description);
    flag_table table;
    make_table(chosen, NULL, &table);
    flags_print_help(table.flags, stream);
}

static void print_quoted(const char *word, FILE *stream)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/";
    if (!word[strspn(word, plain)]) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    fputc('\'', stream);
}

void request_print_resumption(const request *asked, FILE *stream)
{
    print_quoted(program_invocation_name, stream);
    fprintf(stream, " %s", asked->solver->name);
    for (option which = OPTION_RESUME; which < OPTION_COUNT; which++) {
        const char *text = asked->given[which == OPTION_RESUME ? OPTION_CHECKPOINT : which];
        if (text) {
            fprintf(stream, " %s ", option_name(which));
            print_quoted(text, stream);
        }
    }
}

const char *option_name(option which)
{
    return definitions[which].name;
}
