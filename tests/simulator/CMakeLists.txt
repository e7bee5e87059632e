option(CLEAVE_SIMULATED "Build the library itself on the simulated CUDA runtime" OFF)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET GLOBAL inih)

# Its objects define cuda(), so the linker leaves the real table in its archive.
add_library(cleave_simulator OBJECT
    allocations.c contexts.c control.c copies.c errors.c events.c graph_nodes.c graphs.c
    green_contexts.c history.c launches.c libraries.c limits.c machine.c memory.c nvml.c objects.c
    order.c peers.c properties.c streams.c table.c traffic.c violations.c virtual_memory.c
    visibility.c work.c world.c)
target_include_directories(cleave_simulator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(cleave_simulator PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(cleave_simulator PUBLIC cleave_driver cleave_interpreter PkgConfig::INIH m)

cleave_add_api_library(cleave_simulated)
target_link_libraries(cleave_simulated PRIVATE cleave_simulator)
target_include_directories(cleave_simulated INTERFACE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(cleave_simulated PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim)

if(CLEAVE_SIMULATED)
    target_link_libraries(cleave PRIVATE cleave_simulator)
endif()

add_subdirectory(checks)
