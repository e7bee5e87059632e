/* One CUDA source file to compile, and the two compilers that can do it. */
#ifndef COMPILE_UNIT_H
#define COMPILE_UNIT_H

#include "compile/compile.h"
#include "compile/files.h"
#include "compile/options.h"
#include "compile/toolchain.h"

typedef struct compile_unit {
    arena *memory;
    const toolchain *tools;
    const char *path; /* absolute */
    const char *source;
    compile_options options;
    text_list instances;
    int architecture;
} compile_unit;

typedef struct compiler_output {
    file_bytes ptx;       /* no bytes if the compiler refused the file */
    const char *log;      /* what it said then */
    text_list files_read; /* only nvcc tells */
} compiler_output;

/* These fail only for want of memory or of room for temporary files. */
cleave_status nvrtc_compile(const compile_unit *unit, compiler_output *output);
cleave_status nvcc_compile(const compile_unit *unit, compiler_output *output);

/* compile_file, with the compilers given. NULL stands for those of the machine. */
cleave_status compile_file_using(const toolchain *tools, const compile_request *request,
                                 compile_result *result);

#endif
