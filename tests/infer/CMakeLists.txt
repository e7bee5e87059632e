add_subdirectory(styles)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/soundness/CMakeLists.txt)
    add_subdirectory(soundness)
endif()
