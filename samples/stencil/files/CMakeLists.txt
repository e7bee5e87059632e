pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(cleave_stencil_files STATIC
    array_input.c array_output.c checkpoint.c checkpoint_header.c checksum.c colours.c
    file_cursor.c problem_json.c receivers.c sections.c series.c slabs.c vocabulary.c)
target_include_directories(cleave_stencil_files SYSTEM PRIVATE ${CLEAVE_XXHASH_INCLUDE_DIR})
target_link_libraries(cleave_stencil_files PUBLIC cleave_sample_ranks PkgConfig::JANSSON)
