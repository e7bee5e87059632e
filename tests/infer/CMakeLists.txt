add_subdirectory(styles)
add_subdirectory(soundness)
