# Ordinary single-GPU programs, built as their users would, for `cleave run` and its benchmark.
if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
set(folder ${PROJECT_BINARY_DIR}/programs)
file(MAKE_DIRECTORY ${folder})
file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_custom_command(OUTPUT ${folder}/${name}
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${host_compiler} -O2 -arch=sm_75 -cudart shared
                ${source} -o ${folder}/${name}
        DEPENDS ${source}
        COMMENT "Building the example program ${name}"
        VERBATIM)
    list(APPEND programs ${folder}/${name})
endforeach()
add_custom_target(example_programs ALL DEPENDS ${programs})
install(PROGRAMS ${programs} DESTINATION ${cleave_private_folder}/programs)
