add_subdirectory(solver)
add_subdirectory(files)

add_executable(cleave-stencil heat2d.c heat2d_plate.c heat2d_solver.c launch_shape.c main.c)
target_link_libraries(cleave-stencil PRIVATE cleave cleave_sample_common)
cleave_embed_kernels(cleave-stencil
    NAME heat2d_ptx SOURCE ${PROJECT_SOURCE_DIR}/kernels/stencil/heat2d.cu)
