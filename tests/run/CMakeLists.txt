add_subdirectory(fixtures)

if(CLEAVE_SANITIZE)
    set(sanitized 1)
else()
    set(sanitized 0)
endif()
add_library(cleave_test_reports STATIC reports.c)
target_link_libraries(cleave_test_reports PUBLIC cleave_test_shell)
target_compile_definitions(cleave_test_reports PUBLIC SANITIZED=${sanitized})
add_dependencies(cleave_test_reports cleave_simulated cleave_cudart)

foreach(name causes start)
    cleave_add_test(run_${name} SOURCES test_${name}.c USES cleave_test_reports LABELS sim)
    add_dependencies(test_run_${name} run_fixtures)
endforeach()

if(NOT CLEAVE_SANITIZE)
    cleave_add_test(run_programs SOURCES test_programs.c USES cleave_test_reports)
    cleave_register_test(run_programs_gpu COMMAND test_run_programs gpu LABELS gpu)
    add_dependencies(test_run_programs example_programs run_fixtures run_gate cleave-bench
        sample-plate sample-plate-launch sample-plate-each)
endif()
