add_library(interpreter_conformance STATIC forms.c generate.c samples.c suite.c)
target_link_libraries(interpreter_conformance PUBLIC interpreter_sandbox cleave_test_support)
target_compile_definitions(interpreter_conformance PUBLIC NVCC_VERSION="${CUDAToolkit_VERSION}")
# Most rows of the table of forms have no tolerance.
set_source_files_properties(forms.c PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)

cleave_embed_kernels(interpreter_conformance NAME behaviour_turing SOURCE behaviour.cu)
cleave_embed_kernels(interpreter_conformance NAME behaviour_hopper SOURCE behaviour.cu
    ARCH 90 OPTIONS -lineinfo)
cleave_embed_kernels(interpreter_conformance NAME behaviour_debug SOURCE behaviour.cu
    ARCH 80 OPTIONS -G)
cleave_embed_kernels(interpreter_conformance NAME maths_hopper SOURCE maths.cu ARCH 90)

cleave_add_test(interpreter_recorded SOURCES test_recorded.c USES interpreter_conformance)
cleave_add_test(interpreter_gpu SOURCES test_gpu.c
    USES interpreter_conformance CUDA::cudart_static LABELS gpu)
