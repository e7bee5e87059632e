#include "common/picture.h"

#include <png.h>

bool picture_encode(atomic_file *file, uint64_t width, uint64_t height, int channels,
                    const unsigned char *pixels)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB};
    /* Where the stream failed, the commit knows the reason better than libpng does. */
    return png_image_write_to_stdio(&image, file->stream, 0, pixels, 0, NULL) ||
           ferror(file->stream) || FAILURE("cannot write '%s': %s", file->path, image.message);
}
