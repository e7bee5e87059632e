add_library(cleave_plain_heat2d STATIC baselines/plain_heat2d.cu)
target_include_directories(cleave_plain_heat2d
    PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cleave_plain_heat2d PUBLIC CUDA::cudart_static)

add_executable(cleave-bench contest.c heat.c inputs.c links.c main.c reduce.c tiles.c)
target_link_libraries(cleave-bench PRIVATE cleave cleave_plain_heat2d cleave_sample_common)
cleave_embed_kernels(cleave-bench NAME heat2d_ptx SOURCE ../tests/programs/heat2d.cu)
cleave_embed_kernels(cleave-bench NAME stencil27_ptx SOURCE stencil27.cu)
