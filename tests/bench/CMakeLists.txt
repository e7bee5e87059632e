pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)

cleave_add_test(bench_parts SOURCES test_parts.c USES cleave_bench_parts)

add_library(cleave_test_bench_files STATIC files.c)
target_link_libraries(cleave_test_bench_files PUBLIC cleave_test_reports PRIVATE PkgConfig::EXPAT)
add_dependencies(cleave_test_bench_files cleave-bench)

cleave_add_test(bench_cases SOURCES test_cases.c USES cleave_test_bench_files)
cleave_register_test(bench_cases_gpu COMMAND test_bench_cases gpu LABELS gpu)
cleave_add_test(bench_ranks SOURCES test_ranks.c USES cleave_test_bench_files cleave_test_mpirun LABELS sim)
cleave_register_test(bench_ranks_gpu COMMAND test_bench_ranks gpu LABELS gpu)
cleave_add_test(bench_program SOURCES test_program.c USES cleave_test_bench_files LABELS sim)
add_dependencies(test_bench_program sample-heat run_uses_static)
if(NOT CLEAVE_SANITIZE)
    add_dependencies(test_bench_program example_programs small_loops_program)
endif()
