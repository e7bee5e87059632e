# Programs in build/tests/cudart. Their host code is not optimised, which only costs build time.
if(NOT CLEAVE_SANITIZE)
    add_executable(cudart_calls calls.cu)
    add_library(cudart_calls_plugin MODULE calls_plugin.cu)
    add_executable(cudart_algorithms algorithms.cpp algorithms_cub.cu algorithms_thrust.cu)
    # Otherwise many kernels are compiled twice.
    target_compile_definitions(cudart_algorithms PRIVATE THRUST_FORCE_32_BIT_OFFSET_TYPE CCCL_DISABLE_NVTX)
    add_executable(cudart_memory memory.cu)
    add_executable(cudart_memory_per_thread memory.cu)
    target_compile_options(cudart_memory_per_thread PRIVATE --default-stream=per-thread)
    cleave_add_test(cudart_calls SOURCES test_calls.c
        USES cleave_test_reports cleave CUDA::toolkit ${CMAKE_DL_LIBS})
    cleave_register_test(cudart_calls_gpu COMMAND test_cudart_calls gpu LABELS gpu)
    foreach(name calls calls_plugin algorithms memory memory_per_thread)
        target_link_libraries(cudart_${name} PRIVATE CUDA::cudart Threads::Threads ${CMAKE_DL_LIBS})
        target_compile_options(cudart_${name} PRIVATE
            $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0>)
        set_target_properties(cudart_${name} PROPERTIES OUTPUT_NAME ${name}
            RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
            LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        add_dependencies(test_cudart_calls cudart_${name})
    endforeach()
endif()
