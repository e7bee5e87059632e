# The tests of the API launch the same examples.
add_library(infer_examples STATIC example_set.c style_examples.c)
target_link_libraries(infer_examples PUBLIC cleave_launches cleave_test_support)
cleave_embed_kernels(infer_examples NAME styles_ptx SOURCE kernels/styles.cu)
cleave_embed_kernels(infer_examples NAME styles_debug_ptx SOURCE kernels/styles.cu OPTIONS -G)
cleave_embed_kernels(infer_examples NAME programs_debug_ptx
    SOURCE ${PROJECT_SOURCE_DIR}/bench/launches/programs.cu OPTIONS -G)

# It has one thread, so the thread sanitizer would find nothing.
if(NOT CLEAVE_SANITIZE MATCHES thread)
    # From architecture 100 on, nvcc unrolls loops in another way.
    add_library(infer_marches STATIC march_examples.c)
    target_link_libraries(infer_marches PUBLIC cleave_base infer_examples)
    foreach(arch 75 100)
        cleave_embed_kernels(infer_marches NAME marches_${arch}_ptx SOURCE kernels/marches.cu
            ARCH ${arch})
    endforeach()
    cleave_add_test(infer_tightness SOURCES test_tightness.c truth.c
        USES infer_examples infer_marches cleave_launch_binding cleave_interpreter)
endif()
