cleave_add_layer(infer
    SOURCES addresses.c bitwise.c blocks.c cases.c cells.c choice.c compare.c division.c
            fingerprint.c footprints.c formula.c graph.c induction.c intern.c lattice.c liveness.c
            loops.c lower.c lower_calls.c lower_integer.c lower_memory.c lower_operands.c memo.c
            multiply.c nesting.c one_case.c path.c program.c promote.c rejoin.c slice.c steps.c
            sum.c summary.c system.c translation.c witness.c
    USES cleave_ptx cleave_plan)
