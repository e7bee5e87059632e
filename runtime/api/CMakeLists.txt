add_library(cleave SHARED
    array.c boxes.c context.c declarations.c devices.c devices_table.c each.c host.c kernel.c
    launch.c launch_arguments.c launch_arrays.c launch_shape.c launch_views.c links.c loan.c
    part_launch.c module.c reduce.c sized.c snapshot.c state.c status.c ticket.c tile_desc.c
    tiles.c transfer.c uses.c)
add_library(cleave::cleave ALIAS cleave)
target_include_directories(cleave PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(cleave PRIVATE
    VERSION_TEXT="${PROJECT_VERSION}" HEADERS_FOLDER="${PROJECT_SOURCE_DIR}/include")
target_link_libraries(cleave PRIVATE cleave_exec cleave_compile cleave_ptx)
# The static cudart stays hidden, so that a program can have its own.
target_link_options(cleave PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cleave PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
