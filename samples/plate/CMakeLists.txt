# One program, by each of the three ways in; see docs/porting.md.
add_executable(sample-plate plain.cu)
target_link_libraries(sample-plate PRIVATE CUDA::cudart)

if(NOT CLEAVE_SANITIZE)
    add_executable(sample-plate-launch launch.cu)
    target_link_libraries(sample-plate-launch PRIVATE cleave cleave::fatbin_record CUDA::cudart_static)

    add_executable(sample-plate-each each.cu)
    target_link_libraries(sample-plate-each PRIVATE cleave CUDA::cudart_static)
endif()
