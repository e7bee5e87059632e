pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# Apart, since the tests run them on simulated machines too.
add_library(cleave_selftest_styles STATIC selftest_styles.c)
target_include_directories(cleave_selftest_styles
    PUBLIC ${PROJECT_SOURCE_DIR}/include INTERFACE ${PROJECT_SOURCE_DIR}/runtime)
cleave_embed_kernels(cleave_selftest_styles
    NAME selftest_ptx SOURCE ${PROJECT_SOURCE_DIR}/kernels/selftest/selftest.cu)

add_executable(cleave_command
    devices.c explain.c explain_numbers.c explain_values.c
    main.c ranks.c run.c run_check.c run_preload.c run_program.c run_report.c
    seats.c selftest.c use.c)
set_target_properties(cleave_command PROPERTIES OUTPUT_NAME cleave)
target_link_libraries(cleave_command
    PRIVATE cleave_selftest_styles cleave cleave::fatbin m cleave_sample_common
            PkgConfig::JANSSON ${CMAKE_DL_LIBS})
add_dependencies(cleave_command cleave_cudart)
