cleave_add_layer(interpreter
    SOURCES
        module.c prepare.c decode.c operands.c rank.c
        launch.c warp.c calls.c barriers.c collectives.c control.c fault.c
        locate.c memory.c atomics.c async.c special.c moves.c
        lanes.c vectorised.c integers.c bits.c compare.c convert.c
        floats.c float_arithmetic.c approximate.c
        library.c printf.c heap.c
    USES cleave_base cleave_ptx)

# The loops over a warp vectorise only if they need set neither errno nor exception flags.
set_source_files_properties(vectorised.c PROPERTIES
    COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")

# These touch only a warp's registers, which no other thread sees, and watching them is slow.
if(CLEAVE_SANITIZE MATCHES thread)
    set_property(SOURCE
        approximate.c bits.c compare.c convert.c float_arithmetic.c floats.c integers.c lanes.c
        moves.c special.c vectorised.c
        APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread -O2)
endif()
