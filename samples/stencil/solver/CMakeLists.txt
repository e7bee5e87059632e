add_library(cleave_stencil_solver STATIC
    copy_rate.c grid.c heat.c passes.c poisson.c problem.c receivers.c scenes.c simulation.c
    stopwatch.c wave.c)
target_include_directories(cleave_stencil_solver PRIVATE ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(cleave_stencil_solver PUBLIC cleave_sample_ranks)

set(kernels ${PROJECT_SOURCE_DIR}/kernels/stencil)
foreach(real float double)
    foreach(name field heat fused_plate fused_cube poisson wave)
        cleave_embed_kernels(cleave_stencil_solver NAME ${name}_${real}_ptx
            SOURCE ${kernels}/${name}.cu DEFINITIONS REAL=${real} OPTIONS -fmad=false)
    endforeach()
    # From architecture 80 on, it copies to shared memory asynchronously.
    cleave_embed_kernels(cleave_stencil_solver NAME fused_cube_80_${real}_ptx ARCH 80
        SOURCE ${kernels}/fused_cube.cu DEFINITIONS REAL=${real} OPTIONS -fmad=false)
endforeach()
