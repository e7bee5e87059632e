/* The caller's compiler options, sorted by who needs them. */
#ifndef COMPILE_OPTIONS_H
#define COMPILE_OPTIONS_H

#include "compile/text.h"

#include <cleave/status.h>

typedef struct compile_options {
    text_list folders;        /* -I, made absolute */
    text_list system_folders; /* -isystem, made absolute */
    text_list first_headers;  /* -include */
    text_list macros;         /* "-DN=4" and "-UN", in their order */
    text_list for_nvcc;       /* the rest */
    text_list for_nvrtc;      /* the rest, less those that mean nothing to device code */
    bool names_architecture;
    bool reads_options_file;
} compile_options;

/* `words` ends with NULL, or is NULL. */
cleave_status options_parse(arena *memory, const char *const *words, compile_options *options);

#endif
