/* A file that is read at offsets. The failures of these functions do not name it. */
#ifndef RECON_INPUT_OPEN_FILE_H
#define RECON_INPUT_OPEN_FILE_H

#include "cli/failure.h"

#include <stddef.h>
#include <stdint.h>

typedef struct open_file {
    int descriptor;
    uint64_t bytes;
} open_file;

/* Takes only a regular file that is not empty. */
bool file_open(const char *path, open_file *file);
bool read_at(int descriptor, void *bytes, size_t count, uint64_t offset);
bool check_file_holds(open_file file, uint64_t offset, uint64_t bytes);

#endif
