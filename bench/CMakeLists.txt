add_library(cleave_plain_heat2d STATIC baselines/plain_heat2d.cu)
target_include_directories(cleave_plain_heat2d
    PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cleave_plain_heat2d PUBLIC CUDA::cudart_static)

add_executable(cleave-bench contest.c heat.c inputs.c links.c main.c reduce.c tiles.c)
target_link_libraries(cleave-bench PRIVATE cleave cleave_plain_heat2d cleave_sample_common)
cleave_embed_kernels(cleave-bench NAME heat2d_ptx SOURCE ../tests/programs/heat2d.cu)
cleave_embed_kernels(cleave-bench NAME stencil27_ptx SOURCE stencil27.cu)

# The infer case times the analysis itself, on the launches that its tests use.
set(examples ${PROJECT_SOURCE_DIR}/tests/infer/styles)
target_sources(cleave-bench PRIVATE
    infer.c ${examples}/binding.c ${examples}/examples.c ${examples}/program_examples.c)
target_include_directories(cleave-bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cleave-bench PRIVATE cleave_infer)
cleave_embed_kernels(cleave-bench NAME programs_ptx SOURCE ${examples}/kernels/programs.cu)
