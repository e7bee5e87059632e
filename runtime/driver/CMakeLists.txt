cleave_add_layer(driver
    SOURCES cuda_errors.c cuda_table.c
    USES cleave_base CUDA::cudart_static ${CMAKE_DL_LIBS})
