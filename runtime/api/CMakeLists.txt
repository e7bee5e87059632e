add_library(cleave_api OBJECT
    array.c boxes.c context.c declarations.c devices.c devices_table.c each.c entry.c extension.c
    hardware.c headers.c host_buffers.c host_call.c kernel.c links.c loan.c memory.c mirror.c
    module.c ranks.c reduce.c resting.c signature.c sized.c snapshot.c state.c status.c ticket.c
    tile_desc.c tiles.c transfer.c transfer_ranks.c uses.c
    balance/arrays.c balance/balance.c balance/room.c balance/tiles.c balance/timing.c
    explain/explain.c explain/loops.c explain/moves.c explain/numbers.c explain/pieces.c
    explain/region.c explain/rehearsal.c explain/slabs.c
    launch/arguments.c launch/arrays.c launch/in_part.c launch/inference.c launch/launch.c
    launch/overlap.c launch/payoff.c launch/payoff_estimate.c launch/payoff_model.c launch/report.c
    launch/shape.c launch/views.c)
cleave_installed_path(to_headers ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_INCLUDEDIR})
set_source_files_properties(headers.c PROPERTIES
    COMPILE_DEFINITIONS "INSTALLED_HEADERS=\"${to_headers}\"")
set_source_files_properties(status.c PROPERTIES
    COMPILE_DEFINITIONS "VERSION_TEXT=\"${PROJECT_VERSION}\"")
# So that the libraries of a build find the headers as installed ones do.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
target_link_libraries(cleave_api
    PUBLIC cleave_balance cleave_compile cleave_exec cleave_infer ${CMAKE_DL_LIBS})

# The tests link the same objects a second time, with the simulated CUDA runtime.
function(cleave_add_api_library target)
    add_library(${target} SHARED)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PRIVATE cleave_api)
    # The static cudart stays hidden, so that a program can have its own.
    cleave_make_public(${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME cleave)
endfunction()

cleave_add_api_library(cleave)
add_library(cleave::cleave ALIAS cleave)
