add_library(cleave_test_npy STATIC npy_bytes.c npy_field.c)
target_link_libraries(cleave_test_npy PUBLIC cleave_test_support cleave_sample_common)

cleave_add_test(sample_npy SOURCES test_npy.c USES cleave_test_npy)
cleave_add_test(sample_outputs SOURCES test_outputs.c USES cleave_test_npy)
cleave_add_test(sample_memory_limit SOURCES test_memory_limit.c USES cleave_sample_common)
cleave_add_test(sample_progress SOURCES test_progress.c USES cleave_sample_common)

cleave_add_test(sample_programs SOURCES test_programs.c USES cleave_sample_common cleave_test_shell)
add_dependencies(test_sample_programs sample-balance sample-heat)

cleave_add_device_test(tile_samples cleave_test_shell)
add_dependencies(test_tile_samples sample-each sample-tiles)
target_compile_definitions(test_tile_samples PRIVATE HAS_FFT_SAMPLE=$<TARGET_EXISTS:sample-fft>)
if(TARGET sample-fft)
    add_dependencies(test_tile_samples sample-fft)
endif()
