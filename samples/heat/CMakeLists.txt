add_executable(sample-heat heat.c)
target_link_libraries(sample-heat PRIVATE cleave)
cleave_embed_kernels(sample-heat NAME diffuse_ptx SOURCE diffuse.cu)
