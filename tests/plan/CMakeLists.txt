foreach(name hull_index reach region)
    cleave_add_test(plan_${name} SOURCES test_${name}.c USES cleave_plan)
endforeach()

add_library(plan_model STATIC invented_kernel.c machine_model.c plates.c)
target_link_libraries(plan_model PUBLIC cleave_plan cleave_test_support)
foreach(name atomics cuts holdings random)
    cleave_add_test(plan_${name} SOURCES test_${name}.c USES plan_model)
endforeach()
