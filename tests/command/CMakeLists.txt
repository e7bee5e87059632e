add_library(cleave_test_shell STATIC shell.c)
target_link_libraries(cleave_test_shell PUBLIC cleave_test_support PkgConfig::JANSSON)
add_dependencies(cleave_test_shell cleave_command)

cleave_add_test(real_gpu SOURCES test_real_gpu.c LABELS gpu
    USES cleave_test_shell cleave_test_harness CUDA::cudart_static ${CMAKE_DL_LIBS})
cleave_embed_kernels(test_real_gpu NAME sm_ids_ptx SOURCE sm_ids.cu)

foreach(name devices selftest use)
    cleave_add_test(command_${name} SOURCES test_${name}.c USES cleave_test_shell)
    target_compile_definitions(test_command_${name}
        PRIVATE SIMULATED_LIBRARY_DIR="$<TARGET_FILE_DIR:cleave_simulated>")
    add_dependencies(test_command_${name} cleave_simulated)
endforeach()
set_tests_properties(command_selftest PROPERTIES LABELS sim)
cleave_add_test(command_explain SOURCES test_explain.c USES cleave_test_shell)
