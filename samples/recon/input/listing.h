/* The files that a path stands for, which may hold images. */
#ifndef RECON_INPUT_LISTING_H
#define RECON_INPUT_LISTING_H

#include "cli/failure.h"
#include "recon/input/names.h"

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct listed_file {
    char *path;
    const char *name, *form; /* kept with the path */
    dev_t device;
    ino_t inode;
    uint64_t bytes;
    double number;   /* its place in its series */
    bool is_claimed; /* it was given as a flat or a dark */
} listed_file;

typedef enum listing_kind {
    LISTING_FILE,
    LISTING_FOLDER,
    LISTING_PATTERN
} listing_kind;

/* Files whose names have the same form follow each other, and are a series. */
typedef struct listing {
    const char *path;
    listing_kind kind;
    listed_file *files;
    uint32_t count;
    char folder_named_for[ROLE_DARK + 1][NAME_MAX + 1]; /* a subfolder such as "flats", or empty */
} listing;

/* It has at least one file. Destroy it also after a failure. */
bool listing_read(const char *path, bool takes_raw, listing *found);
void listing_destroy(listing *found);

bool listing_has(const listing *found, const listed_file *file);
/* Marks the files that are also among the others, by whatever path. */
void listing_claim(listing *found, const listing *others);

#endif
