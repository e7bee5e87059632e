#include "recon/output/headers.h"

#include "common/npy_header.h"
#include "common/stored_number.h"
#include "recon/output/tiff_header.h"

#include <string.h>
#include <strings.h>

#define METAIMAGE_DATA_ENDING ".raw"

static int rank_of(const sink_desc *desc)
{
    return desc->is_flat ? 2 : 3;
}

static bool write_npy(FILE *stream, const sink_desc *desc)
{
    field shape = {rank_of(desc), {desc->shape[0], desc->shape[1], desc->shape[2]}, NULL};
    npy_header_write(stream, &shape, desc->rounds_to_uint16 ? "u2" : "f4");
    return true;
}

static bool write_tiff(FILE *stream, const sink_desc *desc)
{
    tiff_header_write(stream,
                      &(tiff_layout){.shape = {desc->shape[0], desc->shape[1], desc->shape[2]},
                                     .is_uint16 = desc->rounds_to_uint16,
                                     .voxel = desc->voxel});
    return true;
}

static void write_numbers(FILE *stream, const char *before, const double *numbers, int count,
                          const char *between, const char *after)
{
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s%.15g", i ? between : before, numbers[i]);
    fputs(after, stream);
}

static void write_metaimage(FILE *stream, const sink_desc *desc)
{
    int rank = rank_of(desc);
    const double shape[] = {desc->shape[0], desc->shape[1], desc->shape[2]};
    const double spacing[] = {desc->voxel, desc->voxel, desc->voxel};
    fprintf(stream,
            "ObjectType = Image\nNDims = %d\nBinaryData = True\nBinaryDataByteOrderMSB = %s\n"
            "CompressedData = False\nTransformMatrix = %s\n",
            rank, HOST_IS_BIG_ENDIAN ? "True" : "False",
            desc->is_flat ? "1 0 0 -1" : "1 0 0 0 -1 0 0 0 1");
    write_numbers(stream, "Offset = ", desc->origin, rank, " ", "\n");
    write_numbers(stream, "ElementSpacing = ", spacing, rank, " ", "\n");
    write_numbers(stream, "DimSize = ", shape, rank, " ", "\n");
    fprintf(stream, "ElementType = %s\n", desc->rounds_to_uint16 ? "MET_USHORT" : "MET_FLOAT");
}

static bool write_mha(FILE *stream, const sink_desc *desc)
{
    write_metaimage(stream, desc);
    fputs("ElementDataFile = LOCAL\n", stream);
    return true;
}

static bool write_mhd(FILE *stream, const sink_desc *desc)
{
    const char *slash = strrchr(desc->path, '/'), *name = slash ? slash + 1 : desc->path;
    if (strpbrk(name, "%\r\n"))
        return FAILURE("cannot write '%s': a .mhd file cannot refer to a name with %% or a line "
                       "break in it. Use another name, or .mha",
                       desc->path);
    write_metaimage(stream, desc);
    /* Readers skip these characters at the start, and take LIST for a list of files. */
    bool needs_folder = strchr(" \t=:", name[0]) || strncmp(name, "LIST", 4) == 0;
    fprintf(stream, "ElementDataFile = %s%s" METAIMAGE_DATA_ENDING "\n", needs_folder ? "./" : "",
            name);
    return true;
}

static bool write_nrrd(FILE *stream, const sink_desc *desc)
{
    int rank = rank_of(desc);
    const double shape[] = {desc->shape[0], desc->shape[1], desc->shape[2]};
    fprintf(stream, "NRRD0004\ntype: %s\ndimension: %d\nspace dimension: %d\n",
            desc->rounds_to_uint16 ? "uint16" : "float", rank, rank);
    write_numbers(stream, "sizes: ", shape, rank, " ", "\nspace directions:");
    for (int axis = 0; axis < rank; axis++) {
        double direction[3] = {0};
        direction[axis] = axis == 1 ? -desc->voxel : desc->voxel;
        write_numbers(stream, " (", direction, rank, ",", ")");
    }
    write_numbers(stream, "\nspace origin: (", desc->origin, rank, ",", ")\n");
    fprintf(stream, "space units: \"mm\" \"mm\"%s\nendian: %s\nencoding: raw\n\n",
            desc->is_flat ? "" : " \"mm\"", HOST_IS_BIG_ENDIAN ? "big" : "little");
    return true;
}

const volume_format *volume_format_find(const char *ending)
{
    static const volume_format formats[] = {
        {".tif", write_tiff, NULL}, {".tiff", write_tiff, NULL},
        {".npy", write_npy, NULL},  {".nrrd", write_nrrd, NULL},
        {".mha", write_mha, NULL},  {".mhd", write_mhd, METAIMAGE_DATA_ENDING},
    };
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(formats[i].ending, ending) == 0)
            return &formats[i];
    return NULL;
}
