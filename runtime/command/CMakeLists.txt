pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# Apart, since the tests run them on simulated machines too.
add_library(cleave_selftest_styles STATIC selftest_styles.c)
target_include_directories(cleave_selftest_styles
    PUBLIC ${PROJECT_SOURCE_DIR}/include INTERFACE ${PROJECT_SOURCE_DIR}/runtime)
cleave_embed_kernels(cleave_selftest_styles
    NAME selftest_ptx SOURCE ${PROJECT_SOURCE_DIR}/kernels/selftest/selftest.cu)

add_executable(cleave_command
    command.c devices.c explain.c explain_numbers.c explain_values.c main.c ranks.c run.c
    run_check.c run_preload.c run_report.c seats.c selftest.c trace_flag.c use.c)
set_target_properties(cleave_command PROPERTIES OUTPUT_NAME cleave)
target_link_libraries(cleave_command
    PRIVATE cleave_selftest_styles cleave cleave::fatbin cleave_cli cleave_trace_file
            PkgConfig::JANSSON ${CMAKE_DL_LIBS})
add_dependencies(cleave_command cleave_cudart)

# The driver's calls under every name that its header gives them, but for those that touch no device.
find_file(CLEAVE_DRIVER_HEADER cuda.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
file(STRINGS ${CLEAVE_DRIVER_HEADER} lines REGEX "CUDAAPI +cu[A-Z]|define +cu[A-Z]")
string(REGEX REPLACE "PTDS\\(([A-Za-z0-9_]+)" " \\1 \\1_ptds" lines "${lines}")
string(REGEX REPLACE "PTSZ\\(([A-Za-z0-9_]+)" " \\1 \\1_ptsz" lines "${lines}")
string(REGEX MATCHALL " cu[A-Z][A-Za-z0-9_]*" calls "${lines}")
list(REMOVE_DUPLICATES calls)
list(FILTER calls EXCLUDE REGEX "cuGetError|cuDriverGetVersion")
list(TRANSFORM calls REPLACE " (.+)" "DRIVER_CALL(\\1)\n")
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT driver_calls.def CONTENT "${calls}")

add_library(cleave_watch MODULE run_watch.c ../cudart/stop.c)
target_include_directories(cleave_watch
    PRIVATE ${PROJECT_SOURCE_DIR}/runtime ${CMAKE_CURRENT_BINARY_DIR})
# Its dlopen needs a tail call, in any build.
target_compile_options(cleave_watch PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
target_link_libraries(cleave_watch PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(cleave_watch PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cleave)
add_dependencies(cleave_command cleave_watch)
