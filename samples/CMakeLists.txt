# Programs on the public API alone.
add_subdirectory(common)
add_subdirectory(heat)
add_subdirectory(stencil)
