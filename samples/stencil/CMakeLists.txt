add_subdirectory(files)
add_subdirectory(solver)

add_executable(cleave-stencil
    flag_values.c job.c main.c posing.c preflight.c request.c run.c solvers.c start.c stepper.c
    stop_signal.c summary.c)
target_link_libraries(cleave-stencil PRIVATE cleave_stencil_files cleave_stencil_solver)
