add_library(fatbin_test_support STATIC made_up.c exercise.c)
target_link_libraries(fatbin_test_support PUBLIC cleave_fatbin_reader cleave_test_support)

cleave_add_test(fatbin_reader SOURCES test_reader.c
    USES fatbin_test_support cleave::fatbin cleave_test_harness)
cleave_add_test(fatbin_wrappers SOURCES test_wrappers.c
    USES fatbin_test_support cleave::fatbin cleave_test_harness Threads::Threads)

# Two units, one packed by LZ4 and one as nvcc likes, compiled once and linked in several ways.
set_source_files_properties(first.cu PROPERTIES
    COMPILE_OPTIONS "--extended-lambda;-maxrregcount=24;--compress-mode=speed")
set_source_files_properties(second.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)
add_library(fatbin_units OBJECT first.cu second.cu)

cleave_add_test(fatbin_kernel_at SOURCES test_kernel_at.c
    USES fatbin_units cleave::fatbin cleave_test_harness CUDA::cudart_static)
target_compile_definitions(test_fatbin_kernel_at PRIVATE
    HAS_SEPARABLE_BUILD=$<TARGET_EXISTS:fatbin_separable>)

function(add_kernel_library name)
    add_library(fatbin_${name} MODULE)
    target_link_libraries(fatbin_${name} PRIVATE ${ARGN})
    set_target_properties(fatbin_${name} PROPERTIES
        OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(test_fatbin_kernel_at fatbin_${name})
endfunction()

add_kernel_library(plain fatbin_units CUDA::cudart)
add_kernel_library(stripped fatbin_units CUDA::cudart_static -s)
add_kernel_library(recorded fatbin_units CUDA::cudart_static cleave::fatbin_record -s)
add_kernel_library(without_files fatbin_units CUDA::cudart)
add_custom_command(TARGET fatbin_without_files POST_BUILD
    COMMAND ${CMAKE_STRIP} --strip-debug $<TARGET_FILE:fatbin_without_files>)
if(NOT CLEAVE_SANITIZE)
    add_kernel_library(separable CUDA::cudart)
    target_sources(fatbin_separable PRIVATE first.cu second.cu)
    set_target_properties(fatbin_separable PROPERTIES
        CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 75)
endif()

foreach(name fatbin_wrappers fatbin_kernel_at)
    cleave_register_test(${name}_gpu COMMAND test_${name} gpu LABELS gpu)
    cleave_simulate_test(${name} * two-equal 1)
endforeach()

# See docs/modules.md. The reader is compiled again, with the fuzzer's instrumentation.
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    get_target_property(sources cleave_fatbin_reader SOURCES)
    list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/fatbin/)
    add_executable(fuzz_fatbin EXCLUDE_FROM_ALL
        fuzz.c exercise.c ${sources} ${PROJECT_SOURCE_DIR}/runtime/ptx/lexer.c)
    target_compile_options(fuzz_fatbin PRIVATE
        -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_link_options(fuzz_fatbin PRIVATE -fsanitize=fuzzer,address,undefined)
    target_link_libraries(fuzz_fatbin PRIVATE cleave_ptx PkgConfig::ZSTD PkgConfig::LZ4)
    set_target_properties(fuzz_fatbin PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
