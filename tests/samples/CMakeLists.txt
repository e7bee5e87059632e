if(NOT CLEAVE_BUILD_PROGRAMS)
    return()
endif()
find_package(PNG REQUIRED)

cleave_add_test(sample_npy SOURCES test_npy.c USES cleave_sample_common)
cleave_add_test(sample_outputs SOURCES test_outputs.c USES cleave_sample_common PNG::PNG)
cleave_add_test(sample_launch_shape
    SOURCES test_launch_shape.c ${PROJECT_SOURCE_DIR}/samples/stencil/launch_shape.c
    USES cleave_sample_common)

cleave_add_test(sample_programs SOURCES test_programs.c USES cleave_sample_common)
add_dependencies(test_sample_programs cleave-stencil sample-heat)
