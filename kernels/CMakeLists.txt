# The runtime's own kernels. The programs embed theirs.
add_library(cleave_runtime_kernels STATIC)
cleave_embed_kernels(cleave_runtime_kernels NAME transfer_ptx SOURCE runtime/transfer.cu)
target_include_directories(cleave_runtime_kernels INTERFACE ${PROJECT_SOURCE_DIR})
