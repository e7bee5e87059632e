cleave_add_test(rank_sharing SOURCES test_sharing.c USES cleave_ranks)
cleave_add_test(rank_journal SOURCES test_journal.c USES cleave_ranks)
cleave_add_test(rank_letter SOURCES test_letter.c USES cleave_ranks)

add_library(cleave_rank_trials STATIC trial.c trials_random_tiles.c trials_shares.c
    trials_tiles.c trials_whole.c)
target_link_libraries(cleave_rank_trials PUBLIC cleave cleave_test_support)
cleave_embed_kernels(cleave_rank_trials NAME rank_kernels_ptx SOURCE kernels.cu)

function(cleave_add_rank_program name)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE cleave_rank_trials ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# Ranks as threads need no MPI, and the sanitizers see all of them.
cleave_add_rank_program(ranks_as_threads Threads::Threads CUDA::toolkit ${CMAKE_DL_LIBS})
target_include_directories(ranks_as_threads PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_sources(ranks_as_threads PRIVATE thread_transport.c)
cleave_add_test(rank_threads SOURCES test_threads.c USES cleave_test_shell)
add_dependencies(test_rank_threads ranks_as_threads)
cleave_add_test(rank_dry_run SOURCES test_dry_run.c USES cleave_rank_trials)
# It reads the planner's own counts, so it links the library's objects.
cleave_add_test(rank_scaling SOURCES test_scaling.c USES cleave_api cleave_rank_trials)

add_library(cleave_test_mpirun STATIC mpirun.c)
target_link_libraries(cleave_test_mpirun PUBLIC cleave_test_shell PRIVATE cleave)
if(TARGET cleave_mpi AND MPIEXEC_EXECUTABLE AND NOT CLEAVE_SANITIZE)
    target_compile_definitions(cleave_test_mpirun PRIVATE LAUNCHER="${MPIEXEC_EXECUTABLE}")
    cleave_add_rank_program(ranks_under_mpi cleave_mpi)
    cleave_add_rank_program(ranks_going_wrong cleave_mpi)
endif()
cleave_add_test(rank_mpi SOURCES test_mpi.c USES cleave_test_mpirun)
cleave_register_test(rank_mpi_gpu COMMAND test_rank_mpi gpu LABELS gpu)
