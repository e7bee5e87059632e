# Each kernel file becomes build/tests/ptx/NAME.BUILD.ptx, for each of the builds that are listed.
set(options_optimised -arch=compute_90)
set(options_lineinfo -arch=compute_120 -lineinfo)
set(options_debug -arch=compute_90 -G)
set(options_oldest -arch=compute_75)
set(options_separate -arch=compute_75 -rdc=true)

set(ptx_files)
function(compile_kernels name)
    foreach(build IN LISTS ARGN)
        set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${name}.${build}.ptx)
        add_custom_command(OUTPUT ${ptx}
            COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ptx ${options_${build}} -o ${ptx}
                    ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${name}.cu
            DEPENDS kernels/${name}.cu
            VERBATIM)
        list(APPEND ptx_files ${ptx})
    endforeach()
    set(ptx_files ${ptx_files} PARENT_SCOPE)
endfunction()

compile_kernels(names oldest separate)
compile_kernels(pointers oldest lineinfo debug)
compile_kernels(shift oldest debug)
compile_kernels(traits optimised lineinfo debug)
add_custom_target(ptx_test_kernels DEPENDS ${ptx_files})

add_library(ptx_test_support STATIC modules.c exercise.c)
target_link_libraries(ptx_test_support PUBLIC cleave_ptx cleave_test_support)
add_dependencies(ptx_test_support ptx_test_kernels)

foreach(name parse names formats traits pointers mutations)
    cleave_add_test(ptx_${name} SOURCES test_${name}.c USES ptx_test_support)
endforeach()
cleave_add_test(ptx_shift SOURCES test_shift.c USES ptx_test_support cleave_interpreter)
find_program(CLEAVE_PTXAS ptxas HINTS ${CUDAToolkit_BIN_DIR} ${cleave_nvcc_folder} REQUIRED)
target_compile_definitions(test_ptx_shift PRIVATE PTXAS="${CLEAVE_PTXAS}")

# See docs/ptx.md. The layer is compiled again, with the fuzzer's instrumentation.
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    get_target_property(sources cleave_ptx SOURCES)
    list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/ptx/)
    add_executable(fuzz_ptx EXCLUDE_FROM_ALL fuzz.c exercise.c ${sources})
    target_compile_definitions(fuzz_ptx PRIVATE $<TARGET_PROPERTY:cleave_ptx,COMPILE_DEFINITIONS>)
    target_compile_options(fuzz_ptx PRIVATE
        -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_link_options(fuzz_ptx PRIVATE -fsanitize=fuzzer,address,undefined)
    target_link_libraries(fuzz_ptx PRIVATE $<TARGET_PROPERTY:cleave_ptx,LINK_LIBRARIES>)
    target_include_directories(fuzz_ptx PRIVATE
        ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/include)
    set_target_properties(fuzz_ptx PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    add_dependencies(fuzz_ptx ptx_test_kernels)
endif()
