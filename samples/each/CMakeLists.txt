add_executable(sample-each each.cu)
target_link_libraries(sample-each PRIVATE cleave CUDA::cudart_static)
