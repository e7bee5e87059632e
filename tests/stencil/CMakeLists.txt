find_package(PNG REQUIRED)

add_library(cleave_test_stencil_files STATIC files.c)
target_link_libraries(cleave_test_stencil_files PUBLIC cleave_test_npy cleave_stencil_files)

foreach(name arrays checkpoint_format pictures receivers)
    cleave_add_test(stencil_${name} SOURCES test_${name}.c
        USES cleave_test_stencil_files cleave_test_harness PNG::PNG)
endforeach()

foreach(name command resume signals)
    cleave_add_test(stencil_${name} SOURCES test_${name}.c
        USES cleave_test_stencil_files cleave_test_shell)
    add_dependencies(test_stencil_${name} cleave-stencil)
endforeach()

cleave_add_test(stencil_ranks SOURCES test_ranks.c USES cleave_test_stencil_files cleave_test_mpirun)
cleave_register_test(stencil_ranks_gpu COMMAND test_stencil_ranks gpu LABELS gpu)
add_dependencies(test_stencil_ranks cleave-stencil)
