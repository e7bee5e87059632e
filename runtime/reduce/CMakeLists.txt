cleave_add_layer(reduce SOURCES partial.c reducer.c USES cleave_backend)
cleave_embed_kernels(cleave_reduce
    NAME reduce_ptx SOURCE ${PROJECT_SOURCE_DIR}/kernels/runtime/reduce.cu)
