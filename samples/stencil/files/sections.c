#include "stencil/files/sections.h"

#include "common/launcher.h"
#include "common/picture.h"
#include "stencil/files/slabs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GAP_GREY = 200
};

typedef struct section {
    int across, down;      /* the axes */
    int64_t width, height; /* in means */
    int64_t left;          /* in pixels */
    double *means;
} section;

typedef struct sheet {
    int64_t cells_per_mean, pixels_per_mean; /* along a side */
    int64_t width, height;                   /* in pixels */
    int count;
    section sections[3];
} sheet;

static sheet lay_out(const problem *posed)
{
    const cleave_box whole = box_of_problem(posed);
    int64_t longest = 1;
    for (int axis = 0; axis < 3; axis++)
        longest = whole.size[axis] > longest ? whole.size[axis] : longest;
    sheet page = {
        .cells_per_mean = divide_up(longest, SECTIONS_MOST_SIDE),
        .pixels_per_mean = divide_up(SECTIONS_LEAST_SIDE, longest),
        .width = -SECTIONS_GAP,
        .height = 1,
        .count = posed->rank == 3 ? 3 : 1,
        .sections = {{.across = 0, .down = 1}, {.across = 0, .down = 2}, {.across = 1, .down = 2}},
    };
    for (int i = 0; i < page.count; i++) {
        section *cut = &page.sections[i];
        cut->width = divide_up(whole.size[cut->across], page.cells_per_mean);
        cut->height = divide_up(whole.size[cut->down], page.cells_per_mean);
        cut->left = page.width + SECTIONS_GAP;
        page.width = cut->left + cut->width * page.pixels_per_mean;
        if (page.height < cut->height * page.pixels_per_mean)
            page.height = cut->height * page.pixels_per_mean;
    }
    return page;
}

/* The last mean along a side may have fewer cells than the others. */
static double cells_in_mean(int64_t mean, int64_t side, int64_t cells_per_mean)
{
    return fmin((double)cells_per_mean, (double)(side - mean * cells_per_mean));
}

typedef struct averager {
    const int64_t *sides;
    int64_t cells_per_mean;
    section *cut;
} averager;

static bool add_slab(slab *part, void *user)
{
    const averager *job = user;
    const int64_t *origin = part->box.origin, *size = part->box.size,
                  cells_per_mean = job->cells_per_mean;
    section *cut = job->cut;
    size_t index = 0;
    for (int64_t row = 0; row < size[cut->down]; row++) {
        int64_t y = (origin[cut->down] + row) / cells_per_mean;
        double rows = cells_in_mean(y, job->sides[cut->down], cells_per_mean);
        for (int64_t column = 0; column < size[cut->across]; column++) {
            int64_t x = (origin[cut->across] + column) / cells_per_mean;
            double cells = rows * cells_in_mean(x, job->sides[cut->across], cells_per_mean);
            cut->means[y * cut->width + x] += slab_value(part, index++) / cells;
        }
    }
    return true;
}

/* One rank adds all cells, since the order of a sum decides its rounding. */
static bool gather(slab_walk plane, int64_t cells_per_mean, section *cut)
{
    cut->means = calloc((size_t)(cut->width * cut->height), sizeof *cut->means);
    const bool has_memory = cut->means || FAILURE("there is no memory for a picture");
    if (!all_ranks_succeed(plane.context, has_memory) || !has_memory)
        return false;
    const int normal = 3 - cut->across - cut->down;
    plane.whole.origin[normal] = plane.whole.size[normal] / 2;
    plane.whole.size[normal] = 1;
    plane.is_for_first_rank = true;
    return slabs_download(plane, add_slab, &(averager){plane.whole.size, cells_per_mean, cut});
}

static value_range range_of(const sheet *page)
{
    value_range range = {INFINITY, -INFINITY};
    for (const section *cut = page->sections; cut < page->sections + page->count; cut++)
        for (int64_t i = 0; i < cut->width * cut->height; i++)
            if (isfinite(cut->means[i]))
                range = (value_range){fmin(range.least, cut->means[i]),
                                      fmax(range.greatest, cut->means[i])};
    return range;
}

static void paint(const sheet *page, value_range range, bool diverges, unsigned char *pixels)
{
    const int64_t zoom = page->pixels_per_mean;
    memset(pixels, GAP_GREY, (size_t)(page->width * page->height) * COLOUR_CHANNELS);
    for (const section *cut = page->sections; cut < page->sections + page->count; cut++)
        for (int64_t y = 0; y < cut->height * zoom; y++)
            for (int64_t x = 0; x < cut->width * zoom; x++)
                colour_of(cut->means[y / zoom * cut->width + x / zoom], range, diverges,
                          pixels + (y * page->width + cut->left + x) * COLOUR_CHANNELS);
}

static bool write_sheet(const char *path, const sheet *page, value_range range, bool diverges)
{
    const uint64_t width = (uint64_t)page->width, height = (uint64_t)page->height;
    unsigned char *pixels = malloc(width * height * COLOUR_CHANNELS);
    if (!pixels)
        return FAILURE("there is no memory for a picture");
    paint(page, range, diverges, pixels);
    atomic_file file;
    bool done =
        atomic_file_open(path, &file) &&
        atomic_file_finish(&file, picture_encode(&file, width, height, COLOUR_CHANNELS, pixels));
    free(pixels);
    return done;
}

bool sections_draw(cleave_context *context, const char *path, const problem *posed,
                   cleave_array *array, const value_range *range)
{
    sheet page = lay_out(posed);
    bool done = true;
    for (int i = 0; done && i < page.count; i++)
        done = gather(slab_walk_of_field(context, posed, array), page.cells_per_mean,
                      &page.sections[i]);
    done = done &&
           all_ranks_succeed(context, !is_first_rank(context) ||
                                          write_sheet(path, &page, range ? *range : range_of(&page),
                                                      posed->equation == EQUATION_WAVE));
    for (int i = 0; i < page.count; i++)
        free(page.sections[i].means);
    return done;
}

double sections_most_bytes(const problem *posed)
{
    const sheet page = lay_out(posed);
    const double packing = 1.01, headers = 1024;
    return packing * (double)((page.width * COLOUR_CHANNELS + 1) * page.height) + headers;
}
