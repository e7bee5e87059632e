# The manual's examples. catalogue.py says how each block is tested.
find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR CLEAVE_SANITIZE)
    cleave_register_test(docs
        COMMAND sh -c "echo 'skipped: this build has no Python, or has sanitizers' && exit 77")
    return()
endif()
set(python ${Python3_EXECUTABLE} -B -X utf8)

set(blocks ${CMAKE_CURRENT_BINARY_DIR}/blocks)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/cleave/*.h)
add_custom_command(OUTPUT ${blocks}/stamp
    COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/extract.py ${blocks}
    DEPENDS extract.py manual.py ${pages} ${headers}
    COMMENT "Extracting the manual's code"
    VERBATIM)
add_custom_target(docs_blocks DEPENDS ${blocks}/stamp)

function(cleave_add_prelude name source)
    add_executable(${name} preludes/${source})
    target_include_directories(${name} PRIVATE ${blocks})
    target_link_libraries(${name} PRIVATE ${ARGN})
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    set_source_files_properties(preludes/${source} PROPERTIES OBJECT_DEPENDS ${blocks}/stamp)
    add_dependencies(${name} docs_blocks)
endfunction()

cleave_add_prelude(docs_plain plain.cu CUDA::cudart)
cleave_add_prelude(docs_ported ported.cu cleave cleave::fatbin_record CUDA::cudart_static)
cleave_add_prelude(docs_library library.c cleave)
cleave_embed_kernels(docs_library NAME heat_ptx SOURCE ${PROJECT_SOURCE_DIR}/samples/heat/diffuse.cu)
target_compile_definitions(docs_library PRIVATE PRELUDES="${CMAKE_CURRENT_SOURCE_DIR}/preludes")
# As with -Wall, not with all of this project's warnings.
target_compile_options(docs_library PRIVATE -Wno-missing-field-initializers)
if(TARGET cleave::mpi)
    target_link_libraries(docs_library PRIVATE cleave::mpi)
    target_compile_definitions(docs_library PRIVATE HAS_MPI)
endif()

cleave_register_test(docs_pages COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_pages.py)
cleave_register_test(docs_examples
    COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_examples.py ${PROJECT_BINARY_DIR})
set_tests_properties(docs_examples PROPERTIES
    ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${cleave_nvcc_folder})
