find_path(CLEAVE_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

cleave_add_layer(compile
    SOURCES cache.c compile.c digest.c files.c includes.c nvcc.c nvrtc.c options.c text.c
            toolchain.c
    USES cleave_base ${CMAKE_DL_LIBS})
target_include_directories(cleave_compile SYSTEM PRIVATE ${CLEAVE_XXHASH_INCLUDE_DIR})

cmake_path(GET cleave_nvcc_folder PARENT_PATH toolkit_root)
set_source_files_properties(toolchain.c PROPERTIES
    COMPILE_DEFINITIONS "BUILD_TOOLKIT=\"${toolkit_root}\"")
