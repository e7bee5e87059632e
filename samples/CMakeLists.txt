# Programs on the public API alone.
add_subdirectory(common)
if(TARGET cleave)
    add_subdirectory(heat)
    add_subdirectory(stencil)
endif()
