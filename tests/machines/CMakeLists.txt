# The API's harness again, on the simulated CUDA runtime.
add_library(cleave_machine_harness STATIC ../api/harness.c)
target_link_libraries(cleave_machine_harness PUBLIC cleave_simulated cleave_test_support)
cleave_embed_kernels(cleave_machine_harness NAME heat2d_ptx SOURCE ${PROJECT_SOURCE_DIR}/samples/programs/heat2d.cu)

cleave_add_test(machine_choices SOURCES test_choices.c LABELS sim
    USES cleave_machine_harness PkgConfig::HWLOC)
cleave_add_test(machine_resting SOURCES test_resting.c USES cleave_machine_harness)
cleave_embed_kernels(test_machine_resting NAME kernels_ptx SOURCE ../api/kernels.cu)
cleave_add_test(machine_hardware SOURCES test_hardware.c LABELS sim USES cleave_simulated)

if(CLEAVE_BUILD_PROGRAMS)
    add_library(cleave_machine_support STATIC sim_support.c)
    target_link_libraries(cleave_machine_support
        PUBLIC cleave_selftest_styles cleave_machine_harness CUDA::toolkit)
    foreach(name each_call faults links other_gpu pinning)
        cleave_add_test(machine_${name} SOURCES test_${name}.c USES cleave_machine_support)
    endforeach()
    cleave_add_test(machine_replay SOURCES test_replay.c ../api/loop_rig.c USES cleave_machine_support)
    cleave_embed_kernels(test_machine_replay NAME loops_ptx SOURCE ../api/loops.cu)
    cleave_add_test(machine_balance SOURCES test_balance.c ../api/uneven_rig.c LABELS sim
        USES cleave_machine_support)
    cleave_embed_kernels(test_machine_balance NAME uneven_ptx SOURCE ../api/uneven.cu)
    set_tests_properties(machine_each_call machine_links PROPERTIES LABELS sim)
    # The longest test starts first.
    set_tests_properties(machine_each_call PROPERTIES COST 100)
endif()
