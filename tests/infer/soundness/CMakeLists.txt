# It has one thread, so the thread sanitizer would find nothing.
if(CLEAVE_SANITIZE MATCHES thread)
    return()
endif()

add_library(soundness_checker OBJECT
    batch.c checker.c fuel.c generator.c grammar_marches.c grammar_statements.c grammar_values.c
    placement.c scenario.c test_soundness.c trace.c)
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
    cleave_register_test(infer_soundness COMMAND test_infer_soundness --launches 300)
    return()
endif()
cleave_register_test(infer_soundness COMMAND test_infer_soundness)
# This kernel loads a vector into the register that holds its address.
cleave_register_test(infer_own_address COMMAND test_infer_soundness --seed 649 --launches 1)

# The same test, with a copy of one file of the analysis that has an error in it, must find a miss.
function(plant_error name file right wrong)
    set(original ${PROJECT_SOURCE_DIR}/runtime/infer/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
    file(READ ${original} text)
    string(REPLACE "${right}" "${wrong}" changed "${text}")
    if(changed STREQUAL text)
        message(FATAL_ERROR "Cannot plant the error ${name}: ${file} no longer has '${right}'")
    endif()
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    file(CONFIGURE OUTPUT ${copy} CONTENT "@changed@" @ONLY)
    add_checker(infer_planted_${name} ${copy})
    cleave_register_test(infer_planted_${name}
        COMMAND test_infer_planted_${name} --launches 5000 ${ARGN})
    # Afterwards, so that the kernels come from the compile cache.
    set_tests_properties(infer_planted_${name} PROPERTIES
        PASS_REGULAR_EXPRESSION "Missed (read|write|atomic) of" DEPENDS infer_soundness)
endfunction()

plant_error(inexact_reciprocal division.c "drift >= ratio->bottom" "drift >= 4 * ratio->bottom")
plant_error(last_turn_lost induction.c
    "wide_floor(most, each->stride) + 1" "wide_floor(most, each->stride)")
plant_error(stale_local_memory cells.c "if (first < end)" "if (first > end)")
plant_error(guard_not_in_memo blocks.c "|= predicate.inputs" "&= predicate.inputs")
plant_error(left_a_turn_early induction.c "each->stride), 1)" "each->stride), 0)")
plant_error(shifted_past_a_guard translation.c "value.gain ? MAY_DIFFER : ALIKE" "ALIKE")
plant_error(shifted_past_an_end translation.c "offset.gain && !stays" "!offset.gain && !stays"
    --seed 300)
plant_error(shifted_by_a_fraction translation.c "name->divisor) == 0" "name->divisor) >= 0")
