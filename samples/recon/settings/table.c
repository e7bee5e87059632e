#include "recon/settings/table.h"

#include <ctype.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#define AT(member) offsetof(settings, member)

const setting setting_table[] = {
    {"files", "input", "", &kind_images, AT(input), NULL,
     "the views: a folder, a pattern or a file; or an .ini or .xtekct file"},
    {"files", "--output", "PATH", &kind_path, AT(output), NULL,
     "a .tif, .npy, .mha, .mhd or .nrrd file, or a folder for 16-bit slices"},
    {"files", "--flats", "PATH", &kind_images, AT(flats), NULL,
     "images of the beam with no object"},
    {"files", "--darks", "PATH", &kind_images, AT(darks), NULL, "images with no beam"},
    {"files", "--angles", "FILE", &kind_path, AT(angles), NULL,
     "each view's angle, in a text or .npy file"},
    {"files", "--raw", "WxH:TYPE", &kind_text, AT(raw_layout), NULL,
     "the layout of files with no header, such as 2048x2048:uint16"},

    {"geometry", "--parallel", "", &kind_switch, AT(is_parallel), NULL,
     "the beam is parallel, and needs no distances"},
    {"geometry", "--sod", "MM", &kind_length, AT(sod), NULL, "from the source to the axis"},
    {"geometry", "--sdd", "MM", &kind_length, AT(sdd), NULL, "from the source to the detector"},
    {"geometry", "--pixel", "MM", &kind_length, AT(pixel), NULL,
     "the width of a detector pixel, before binning"},
    {"geometry", "--pixel-height", "MM", &kind_length, AT(pixel_height), NULL,
     "its height, if that differs"},
    {"geometry", "--first-angle", "DEGREES", &kind_number, AT(first_angle), "0",
     "the angle of the first view"},
    {"geometry", "--step", "DEGREES", &kind_step, AT(step), NULL,
     "from one view to the next; negative turns the other way"},
    {"geometry", "--axis", "COLUMN|auto", &kind_axis, 0, NULL,
     "where the axis lands on the detector, counted from 0"},
    {"geometry", "--centre-row", "ROW", &kind_number, AT(centre_row), NULL,
     "where the central ray lands, counted from 0"},
    {"geometry", "--axis-shift", "MM", &kind_number, AT(axis_shift), NULL,
     "the axis's column, as a distance from the detector's middle"},
    {"geometry", "--centre-row-shift", "MM", &kind_number, AT(centre_row_shift), NULL,
     "the centre row, likewise"},
    {"geometry", "--tilt", "DEGREES", &kind_tilt, AT(tilt), NULL,
     "positive when the axis's column rises with the row"},
    {"geometry", "--horizontal-axis", "", &kind_switch, AT(has_horizontal_axis), NULL,
     "the axis runs from left to right in the images"},
    {"geometry", "--offset-detector", "WHEN", &kind_choice, AT(offset_detector), "auto",
     "weights for an axis far from the middle: auto, yes or no"},

    {"corrections", "--line-integrals", "", &kind_switch, AT(has_line_integrals), NULL,
     "the views hold line integrals, not intensities"},
    {"corrections", "--air", "LEVEL", &kind_level, AT(air), NULL,
     "the intensity with no object, where there are no flats"},
    {"corrections", "--dead-pixels", "FILE", &kind_path, AT(dead_pixels), NULL,
     "an image that is not zero where a pixel is dead"},
    {"corrections", "--hardening", "A,B,..", &kind_hardening, AT(hardening), "1",
     "a line integral p becomes A p + B p^2 + .."},
    {"corrections", "--rings", "WIDTH", &kind_width, AT(ring_width), NULL,
     "suppress rings of up to this many pixels"},
    {"corrections", "--bin", "N", &kind_bin, AT(bin), "1", "average squares of N x N pixels"},
    {"corrections", "--pad", "PART", &kind_pad, AT(pad), "0",
     "extend each side by this part of the width, for a wide object"},

    {"reconstruction", "--method", "NAME", &kind_method, AT(method), "fdk", "fdk, sirt or cgls"},
    {"reconstruction", "--filter", "NAME", &kind_filter, AT(filter), "ram-lak",
     "ram-lak, shepp-logan, cosine, hamming or hann"},
    {"reconstruction", "--cutoff", "PART", &kind_cutoff, AT(cutoff), "1",
     "where the filter ends, as a part of the highest frequency"},
    {"reconstruction", "--iterations", "N", &kind_iterations, AT(iterations), NULL,
     "of sirt or cgls"},
    {"reconstruction", "--nonnegative", "", &kind_switch, AT(is_nonnegative), NULL,
     "allow no voxel below 0"},
    {"reconstruction", "--tv", "WEIGHT", &kind_weight, AT(tv), NULL,
     "total-variation smoothing between iterations"},

    {"volume", "--size", "N|XxYxZ", &kind_size, AT(size), NULL,
     "in voxels; N is a cube, or one N x N slice from a sinogram"},
    {"volume", "--voxel", "MM", &kind_length, AT(voxel), NULL, "the side of a voxel"},
    {"volume", "--roi", "X0:X1,Y0:Y1,Z0:Z1", &kind_roi, AT(roi), NULL,
     "only these columns, rows and slices; an end is not included"},
    {"volume", "--preview", "[=SLICE]", &kind_preview, 0, NULL,
     "only one slice: the middle one, or this one"},
    {"volume", "--window", "LOW,HIGH", &kind_window, AT(window), NULL,
     "the values, in 1/mm, that become 0 and 65535 in 16-bit slices"},

    {"machine", "--devices", "SEL", &kind_text, AT(devices), NULL,
     "such as 0,2 or cpu:4 (default: CLEAVE_DEVICES, else auto)"},
    {"machine", "--memory", "LIMIT", &kind_memory, AT(memory), NULL,
     "the most host memory to use, such as 4G; by default, the job's limit"},
    {"machine", "--quiet", "", &kind_switch, AT(is_quiet), NULL, "show no progress and no summary"},
    {0},
};

_Static_assert(sizeof setting_table / sizeof *setting_table == SETTING_COUNT + 1,
               "SETTING_COUNT counts the table's entries");

const rivalry rivalries[] = {
    {"axis", "axis-shift", true},
    {"centre-row", "centre-row-shift", true},
    {"angles", "step", true},
    {"angles", "first-angle", false},
    {"parallel", "sod", false},
    {"parallel", "sdd", false},
    {"flats", "air", false},
    {"line-integrals", "air", false},
    {"line-integrals", "flats", false},
    {"line-integrals", "darks", false},
    {0},
};

const char *setting_key(const setting *entry)
{
    return entry->flag + strspn(entry->flag, "-");
}

static bool is_same_key(const char *key, const char *typed)
{
    for (; *key; key++, typed++)
        if (*key != (*typed == '_' ? '-' : tolower((unsigned char)*typed)))
            return false;
    return !*typed;
}

const setting *setting_find(const char *key)
{
    for (const setting *entry = setting_table; entry->flag; entry++)
        if (is_same_key(setting_key(entry), key))
            return entry;
    return NULL;
}

void settings_reset(settings *all)
{
    *all = (settings){.sod = NAN,
                      .sdd = NAN,
                      .pixel = NAN,
                      .pixel_height = NAN,
                      .step = NAN,
                      .axis = NAN,
                      .centre_row = NAN,
                      .axis_shift = NAN,
                      .centre_row_shift = NAN,
                      .tilt = NAN,
                      .air = NAN,
                      .tv = NAN,
                      .voxel = NAN,
                      .preview_slice = NAN};
    for (const setting *entry = setting_table; entry->flag; entry++)
        if (entry->fallback)
            entry->kind->read(entry->kind, entry->fallback, (char *)all + entry->offset);
}
