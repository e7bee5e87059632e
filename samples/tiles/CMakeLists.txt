add_executable(sample-tiles tiles.c)
target_link_libraries(sample-tiles PRIVATE cleave)
cleave_embed_kernels(sample-tiles NAME life_ptx SOURCE life.cu)
