add_library(cleave_test_stencil STATIC model.c trial.c)
target_link_libraries(cleave_test_stencil PUBLIC cleave_test_harness cleave_stencil_solver)

foreach(name heat poisson wave)
    cleave_add_test(stencil_${name} SOURCES test_${name}.c USES cleave_test_stencil)
    cleave_register_test(stencil_${name}_gpu COMMAND test_stencil_${name} gpu LABELS gpu)
endforeach()
