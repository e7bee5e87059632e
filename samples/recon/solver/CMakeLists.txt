add_library(cleave_recon_solver STATIC
    air.c algebra.c axis.c axis_match.c backprojector.c calibration.c fdk.c feed.c geometry.c grid.c
    iterative.c job.c job_apart.c lines.c median.c orbit.c phantom.c projector.c ramp.c
    reconstruction.c rig.c rings.c room.c row_filter.c samples.c spread.c stripes.c tilt.c weights.c
    writer.c)
target_include_directories(cleave_recon_solver PUBLIC ${PROJECT_SOURCE_DIR}/kernels)
target_link_libraries(cleave_recon_solver PUBLIC cleave_recon_input cleave_sample_ranks)

set(kernels ${PROJECT_SOURCE_DIR}/kernels/tomography)
foreach(name algebra backproject filter phantom prepare project)
    cleave_embed_kernels(cleave_recon_solver
        NAME ${name}_ptx SOURCE ${kernels}/${name}.cu OPTIONS -fmad=false)
endforeach()
cleave_embed_kernels(cleave_recon_solver
    NAME backproject_80_ptx SOURCE ${kernels}/backproject.cu ARCH 80 OPTIONS -fmad=false)
