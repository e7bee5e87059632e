add_library(cleave_test_cuda_bench STATIC bench.c)
target_include_directories(cleave_test_cuda_bench PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(cleave_test_cuda_bench
    PUBLIC cleave_test_support CUDA::toolkit Threads::Threads)
cleave_embed_kernels(cleave_test_cuda_bench NAME check_kernels_ptx SOURCE kernels.cu)

foreach(name cuda_rules machine_files planted_mistakes)
    cleave_add_test(${name} SOURCES test_${name}.c on_simulator.c
        USES cleave_test_cuda_bench cleave_simulated)
endforeach()
cleave_add_test(cuda_rules_gpu SOURCES test_cuda_rules.c on_gpu.c LABELS gpu
    USES cleave_test_cuda_bench cleave_driver)

# Runs the tests of a program of tests/api or tests/tiles that match, through the CUDA back end.
function(cleave_simulate_test program tests machine seed)
    set(name ${program}_on_${machine})
    cleave_register_test(${name} COMMAND test_${program} sim ${tests} LABELS sim)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
        LD_LIBRARY_PATH=$<TARGET_FILE_DIR:cleave_simulated> SIM_MACHINE=${machine} SIM_SEED=${seed})
    set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION " 0 test\\(s\\) run")
endfunction()

cleave_simulate_test(each_boxes       *                  cube-mesh         3)
cleave_simulate_test(declared_programs life*             no-peers          9)
cleave_simulate_test(refusals         *                  cube-mesh         10)
cleave_simulate_test(kernel_pointers  *                  two-equal         12)
cleave_simulate_test(overlap_and_replay *                cube-mesh         0)

# Under a sanitizer these take minutes.
if(CLEAVE_SANITIZE)
    return()
endif()
cleave_simulate_test(array_reductions *                  peer-islands      1)
cleave_simulate_test(arrays           *                  peer-islands      2)
cleave_simulate_test(atomics          a_l*               cube-mesh         0)
cleave_simulate_test(by_address       *                  peer-islands      15)
cleave_simulate_test(exchanges        an_exchange*       cube-mesh         4)
cleave_simulate_test(halos            direct*            cube-mesh         0)
cleave_simulate_test(halos            direct*            no-peers          5)
cleave_simulate_test(memory           *                  no-peers          6)
cleave_simulate_test(modules          *                  cube-mesh         7)
cleave_simulate_test(declared_programs heat*             cube-mesh         0)
cleave_simulate_test(declared_programs heat*             no-virtual-memory 8)
cleave_simulate_test(overlap_and_replay *                peer-islands      16)
cleave_simulate_test(programs         generation.*       peer-islands      14)
cleave_simulate_test(snapshots        *pinned*           two-equal         11)
cleave_simulate_test(workers          *                  no-peers          13)
