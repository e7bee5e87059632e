add_library(cleave_api OBJECT
    balance.c balance_arrays.c balance_room.c balance_tiles.c balance_timing.c
    array.c boxes.c context.c declarations.c devices.c devices_table.c each.c explain.c
    explain_array.c explain_loops.c explain_moves.c explain_numbers.c explain_pieces.c
    explain_region.c explain_rehearsal.c explain_slabs.c extension.c
    host.c host_call.c kernel.c launch.c
    launch_arguments.c launch_arrays.c launch_inference.c launch_report.c launch_shape.c
    launch_views.c links.c loan.c memory.c mirror.c module.c overlap.c part_launch.c payoff.c reduce.c signature.c sized.c
    snapshot.c state.c status.c ticket.c tile_desc.c tiles.c transfer.c uses.c
    payoff_estimate.c payoff_model.c resting.c
    hardware.c ranks.c transfer_ranks.c)
target_compile_definitions(cleave_api PRIVATE
    VERSION_TEXT="${PROJECT_VERSION}" HEADERS_FOLDER="${PROJECT_SOURCE_DIR}/include")
target_link_libraries(cleave_api PUBLIC cleave_exec cleave_compile cleave_infer)

# The tests link the same objects a second time, with the simulated CUDA runtime.
function(cleave_add_api_library target)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    add_library(${target} SHARED)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PRIVATE cleave_api)
    # The static cudart stays hidden, so that a program can have its own.
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME cleave VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
        LINK_DEPENDS ${exports})
endfunction()

cleave_add_api_library(cleave)
add_library(cleave::cleave ALIAS cleave)
