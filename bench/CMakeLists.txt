add_library(cleave_plain_heat2d STATIC baselines/plain_heat2d.cu)
target_include_directories(cleave_plain_heat2d
    PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cleave_plain_heat2d PUBLIC CUDA::cudart_static)

add_executable(cleave-bench contest.c heat.c inputs.c links.c main.c reduce.c run.c run_process.c
    tiles.c)
target_link_libraries(cleave-bench PRIVATE cleave cleave_plain_heat2d cleave_sample_common)
cleave_embed_kernels(cleave-bench NAME heat2d_ptx SOURCE ../tests/programs/heat2d.cu)
cleave_embed_kernels(cleave-bench NAME stencil27_ptx SOURCE stencil27.cu)

# The infer case times the analysis itself, on the launches that its tests use.
set(examples ${PROJECT_SOURCE_DIR}/tests/infer/styles)
target_sources(cleave-bench PRIVATE
    infer.c ${examples}/binding.c ${examples}/examples.c ${examples}/program_examples.c)
target_include_directories(cleave-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cleave-bench PRIVATE cleave_infer)
cleave_embed_kernels(cleave-bench NAME programs_ptx SOURCE ${examples}/kernels/programs.cu)

# The run case and the tests of `cleave run` take whole programs, built as their users would.
target_compile_definitions(cleave-bench PRIVATE CUDA_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
set(programs_folder ${PROJECT_BINARY_DIR}/programs)
add_library(run_gate MODULE run_gate.c)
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
