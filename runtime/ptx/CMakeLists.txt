cleave_add_layer(ptx
    SOURCES calls.c demangle.c facts.c flow.c flow_arithmetic.c flow_build.c flow_calls.c
        flow_memory.c formats.c instructions.c lexer.c module.c names.c parse_constant.c
        parse_function.c parse_instruction.c parse_module.c parse_variable.c parser.c pointers.c
        scopes.c shift.c table.c thread_indices.c traits.c vocabulary.c weight.c
    USES cleave_base)

# The C++ demangler. From the static library it needs no libstdc++ at run time.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libsupc++.a
    OUTPUT_VARIABLE supcxx OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE "${supcxx}")
    target_compile_definitions(cleave_ptx PRIVATE HAVE_STATIC_SUPCXX)
    target_link_libraries(cleave_ptx PRIVATE "${supcxx}")
    target_link_options(cleave_ptx INTERFACE LINKER:--exclude-libs,libsupc++.a)
else()
    target_link_libraries(cleave_ptx PRIVATE stdc++)
endif()
