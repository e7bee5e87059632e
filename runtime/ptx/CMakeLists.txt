cleave_add_layer(ptx
    SOURCES lexer.c module.c parse_constant.c parse_function.c parse_instruction.c parse_variable.c
            scopes.c table.c vocabulary.c
    USES cleave_base)
