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
cleave_embed_kernels(cleave_bench_parts NAME heat2d_ptx SOURCE ../tests/programs/heat2d.cu)
cleave_embed_kernels(cleave_bench_parts NAME lattice_ptx SOURCE lattice.cu)

add_executable(cleave-bench
    build_path.c main.c options.c scratch.c survey.c
    cases/balance.c cases/beside_one.c cases/copies.c cases/exchange.c cases/heat.c cases/jacobi.c
    cases/links.c cases/model.c cases/program.c cases/program_output.c cases/program_process.c
    cases/recon.c cases/recon_scan.c
    cases/reduce.c cases/rows.c cases/run.c cases/run_process.c cases/scaling.c cases/soak.c
    cases/stencil.c cases/targets.c cases/tiles.c ${PROJECT_SOURCE_DIR}/runtime/command/run_program.c)
target_link_libraries(cleave-bench
    PRIVATE cleave_bench_parts cleave_recon_settings cleave_recon_solver cleave_stencil_solver)
if(TARGET cleave_mpi)
    target_sources(cleave-bench PRIVATE baselines/mpi_jacobi.c cases/jacobi_mpi.c)
endif()
add_dependencies(cleave-bench cleave_command)
target_sources(cleave-bench PRIVATE cases/planning.c)
cleave_embed_kernels(cleave-bench NAME stencil7_ptx SOURCE stencil7.cu)
cleave_embed_kernels(cleave-bench NAME stencil27_ptx SOURCE stencil27.cu)

# The infer case times the analysis itself, on the launches that its tests use.
set(examples ${PROJECT_SOURCE_DIR}/tests/infer/styles)
target_sources(cleave-bench PRIVATE
    cases/infer.c ${examples}/binding.c ${examples}/examples.c ${examples}/program_examples.c)
target_include_directories(cleave-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cleave-bench PRIVATE cleave_infer)
cleave_embed_kernels(cleave-bench NAME programs_ptx SOURCE ${examples}/kernels/programs.cu)

# The run case and the tests of `cleave run` take whole programs, built as their users would.
target_compile_definitions(cleave-bench PRIVATE CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
set(programs_folder ${PROJECT_BINARY_DIR}/programs)
add_library(run_gate MODULE cases/run_gate.c)
set_target_properties(run_gate PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${programs_folder})
if(NOT CLEAVE_SANITIZE)
    if(CMAKE_CUDA_HOST_COMPILER)
        set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
    endif()
    file(MAKE_DIRECTORY ${programs_folder})
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/programs/*.cu)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        add_custom_command(OUTPUT ${programs_folder}/${name}
            COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${host_compiler} -O2 -arch=sm_75 -cudart shared
                    ${source} -o ${programs_folder}/${name}
            DEPENDS ${source}
            COMMENT "Building the example program ${name}"
            VERBATIM)
        list(APPEND programs ${programs_folder}/${name})
    endforeach()
    add_custom_target(example_programs ALL DEPENDS ${programs})
endif()
