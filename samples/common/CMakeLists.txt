find_package(PNG REQUIRED)

add_library(cleave_sample_common STATIC
    field.c memory_limit.c npy_file.c npy_header.c picture.c progress.c stored_number.c text_file.c)
target_include_directories(cleave_sample_common PUBLIC ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(cleave_sample_common PRIVATE PNG::PNG PUBLIC cleave_cli)

add_library(cleave_sample_ranks STATIC launcher.c shared_file.c)
target_link_libraries(cleave_sample_ranks PUBLIC cleave cleave_sample_common)
if(TARGET cleave_mpi)
    target_link_libraries(cleave_sample_ranks PUBLIC cleave_mpi)
    target_compile_definitions(cleave_sample_ranks PUBLIC HAS_MPI)
endif()
