add_library(cleave_test_tiles STATIC
    boxes.c fixture.c model.c plain_kernels.cu probe.c random_tiles.c)
target_link_libraries(cleave_test_tiles PUBLIC cleave_test_harness CUDA::cudart_static)
target_include_directories(cleave_test_tiles PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
cleave_embed_kernels(cleave_test_tiles NAME view_kernels_ptx SOURCE kernels.cu)

foreach(name array_reductions each_boxes each_calls exchanges halos loans snapshots tile_refusals
        view_kernels view_limits)
    cleave_add_device_test(${name} cleave_test_tiles)
endforeach()
cleave_embed_kernels(test_view_kernels NAME stencil27_ptx SOURCE ../../bench/stencil27.cu)

if(TARGET CUDA::cublas)
    cleave_add_test(loan_to_cublas SOURCES test_loan_to_cublas.c LABELS gpu
        USES cleave_test_tiles CUDA::cublas)
endif()
