add_executable(sample-fft fft.c)
target_link_libraries(sample-fft PRIVATE cleave CUDA::cufft CUDA::cudart_static)
