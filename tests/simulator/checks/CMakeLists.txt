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
