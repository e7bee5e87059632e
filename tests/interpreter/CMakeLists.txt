add_library(interpreter_sandbox STATIC sandbox.c)
target_link_libraries(interpreter_sandbox PUBLIC cleave_interpreter)

add_executable(interpreter_speed speed.c)
target_link_libraries(interpreter_speed PRIVATE interpreter_sandbox)
set_target_properties(interpreter_speed PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
cleave_embed_kernels(interpreter_speed NAME speed_kernels SOURCE speed.cu)

cleave_add_test(interpreter_faults SOURCES test_faults.c snippet.c USES interpreter_sandbox)
cleave_add_test(interpreter_launches SOURCES test_launches.c snippet.c USES interpreter_sandbox)

# These have one thread, so the thread sanitizer would spend a minute on them and find nothing.
if(NOT CLEAVE_SANITIZE MATCHES thread)
    add_subdirectory(conformance)
    cleave_add_test(interpreter_nonsense
        SOURCES test_nonsense.c snippet.c USES interpreter_conformance)
endif()
