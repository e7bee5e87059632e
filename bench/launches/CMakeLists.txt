# The example programs' launches as data. The benchmark times their analysis, and tests check it.
add_library(cleave_launches STATIC examples.c program_examples.c)
target_include_directories(cleave_launches PUBLIC ${PROJECT_SOURCE_DIR}/bench)
cleave_embed_kernels(cleave_launches NAME programs_ptx SOURCE programs.cu)

add_library(cleave_launch_binding STATIC binding.c)
target_link_libraries(cleave_launch_binding PUBLIC cleave_launches cleave_infer)
