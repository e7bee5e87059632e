# What the command-line programs share. It uses nothing of the library.
cleave_add_layer(cli
    SOURCES atomic_file.c drafts.c failure.c flags.c outcome.c program_files.c
    USES Threads::Threads m ${CMAKE_DL_LIBS})
