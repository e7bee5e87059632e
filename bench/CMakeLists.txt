add_subdirectory(launches)

add_library(cleave_baselines STATIC
    baselines/plain_heat2d.cu baselines/slab_kernels.cu baselines/threaded_jacobi.cu)
target_include_directories(cleave_baselines
    PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cleave_baselines PUBLIC CUDA::cudart_static Threads::Threads)

# Apart from the cases, since the tests call these.
add_library(cleave_bench_parts STATIC
    company.c contest.c fleet.c inputs.c link_model.c solver.c solver_baselines.c solver_cleave.c
    results/chart.c results/chart_bars.c results/chart_lines.c results/json.c results/markdown.c
    results/plot.c results/print.c results/results.c results/summary.c results/text.c
    results/words.c)
target_include_directories(cleave_bench_parts PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(cleave_bench_parts
    PUBLIC cleave cleave_baselines cleave_sample_ranks PkgConfig::JANSSON)
cleave_embed_kernels(cleave_bench_parts NAME heat2d_ptx SOURCE ../samples/programs/heat2d.cu)
cleave_embed_kernels(cleave_bench_parts NAME lattice_ptx SOURCE lattice.cu)

add_executable(cleave-bench
    companions.c main.c options.c scratch.c survey.c
    cases/balance.c cases/beside_one.c cases/copies.c cases/exchange.c cases/heat.c cases/infer.c
    cases/jacobi.c cases/links.c cases/model.c cases/planning.c cases/program.c
    cases/program_output.c cases/program_process.c cases/recon.c cases/recon_scan.c
    cases/reduce.c cases/rows.c cases/run.c cases/run_process.c cases/scaling.c cases/soak.c
    cases/stencil.c cases/targets.c cases/tiles.c)
target_link_libraries(cleave-bench
    PRIVATE cleave_bench_parts cleave_launch_binding cleave_recon_settings cleave_recon_solver
            cleave_stencil_solver)
if(TARGET cleave_mpi)
    target_sources(cleave-bench PRIVATE baselines/mpi_jacobi.c cases/jacobi_mpi.c)
endif()
add_dependencies(cleave-bench cleave_command)
cleave_embed_kernels(cleave-bench NAME stencil7_ptx SOURCE stencil7.cu)
cleave_embed_kernels(cleave-bench NAME stencil27_ptx SOURCE stencil27.cu)

# The run case starts the example programs, and holds them at a gate.
cleave_installed_path(to_examples ${CMAKE_INSTALL_BINDIR} ${cleave_private_folder}/programs)
set_source_files_properties(companions.c PROPERTIES
    COMPILE_DEFINITIONS "INSTALLED_EXAMPLES=\"${to_examples}\"")
set_source_files_properties(cases/run_process.c PROPERTIES
    COMPILE_DEFINITIONS "CUDA_LIBRARY_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
add_library(run_gate MODULE cases/run_gate.c)
set_target_properties(run_gate PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

if(NOT CLEAVE_SANITIZE)
    cleave_add_plain_programs(small_loops_program small_loops.cu)
endif()
