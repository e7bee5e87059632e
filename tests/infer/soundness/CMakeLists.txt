# It has one thread, so the thread sanitizer would find nothing.
if(CLEAVE_SANITIZE MATCHES thread)
    return()
endif()

add_library(soundness_checker OBJECT
    batch.c checker.c fuel.c generator.c grammar_statements.c grammar_values.c placement.c
    scenario.c test_soundness.c trace.c)
target_link_libraries(soundness_checker
    PUBLIC cleave_test_support cleave_infer cleave_interpreter cleave_compile)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests/generated)

function(add_checker name)
    add_executable(test_${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE soundness_checker)
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

add_checker(infer_soundness)
if(CLEAVE_SANITIZE)
    cleave_register_test(infer_soundness COMMAND test_infer_soundness --launches 450)
    return()
endif()
cleave_register_test(infer_soundness COMMAND test_infer_soundness)
