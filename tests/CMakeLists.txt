pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(cleave_test_support STATIC support/testing.c)
target_include_directories(cleave_test_support
    PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cleave_test_support PRIVATE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(cleave_test_support PUBLIC PkgConfig::CMOCKA m)

# A link to cudart alone, since the toolkit's folder may hold other libraries than the system's.
set(cudart_folder ${PROJECT_BINARY_DIR}/tests/cudart_link)
set(cudart libcudart.so.${CUDAToolkit_VERSION_MAJOR})
file(MAKE_DIRECTORY ${cudart_folder})
file(CREATE_LINK ${CUDAToolkit_LIBRARY_DIR}/${cudart} ${cudart_folder}/${cudart} SYMBOLIC)

# A test that exits with 77 is reported as skipped.
function(cleave_register_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;LABELS")
    add_test(NAME ${name} COMMAND ${arg_COMMAND})
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS "${arg_LABELS}"
        ENVIRONMENT CLEAVE_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache
        # The loader need not know the toolkit, as with the one that quickstart fetches.
        ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_append:${cudart_folder})
endfunction()

# A cmocka program, build/tests/bin/test_NAME.
function(cleave_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LABELS")
    add_executable(test_${name} ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE cleave_test_support ${arg_USES})
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    cleave_register_test(${name} COMMAND test_${name} LABELS ${arg_LABELS})
endfunction()

cleave_add_folders(simulator base topology ptx compile plan balance infer interpreter backend reduce
    exec api tiles)
add_subdirectory(fatbin)
if(CLEAVE_BUILD_PROGRAMS)
    add_subdirectory(command)
    add_subdirectory(machines)
    add_subdirectory(ranks)
    add_subdirectory(run)
    add_subdirectory(trace)
    add_subdirectory(cudart)
    add_subdirectory(samples)
    add_subdirectory(stencil/solver)
    add_subdirectory(stencil)
    add_subdirectory(bench)
    add_subdirectory(recon)
    add_subdirectory(docs)
endif()
