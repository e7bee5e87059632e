pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(cleave_cudart_calls OBJECT
    allocation.c batches.c blocks.c context.c copies.c device.c errors.c events.c functions.c
    launch.c memsets.c order.c pinned.c properties.c refused.c registry.c report.c report_json.c
    report_table.c settings.c stop.c streams.c symbols.c)
target_include_directories(cleave_cudart_calls
    PUBLIC ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/include)
target_include_directories(cleave_cudart_calls SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cleave_cudart_calls PUBLIC PkgConfig::JANSSON Threads::Threads)
# CUDA's headers declare the calls with no visibility, so the version script does the hiding.
set_target_properties(cleave_cudart_calls PROPERTIES C_VISIBILITY_PRESET default)

# A folder of their own keeps them from programs that only look for libcleave.
foreach(major 12 13)
    set(target cleave_cudart${major})
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports${major}.map)
    configure_file(exports.map.in ${exports} @ONLY)
    add_library(${target} SHARED versioned.c version.c)
    target_compile_definitions(${target} PRIVATE STANDIN_MAJOR=${major})
    target_link_libraries(${target} PRIVATE cleave_cudart_calls cleave cleave_fatbin)
    target_link_options(${target} PRIVATE
        LINKER:--version-script=${exports} LINKER:-Bsymbolic LINKER:-z,nodelete)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME cudart SUFFIX .so.${major} LINK_DEPENDS ${exports}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cleave)
endforeach()
add_custom_target(cleave_cudart DEPENDS cleave_cudart12 cleave_cudart13)
