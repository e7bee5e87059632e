cleave_add_layer(exec
    SOURCES array.c backing.c bell.c engine.c failure.c fill.c guard.c host_uses.c lane.c link.c moves.c partition.c
            piece.c reduction.c routes.c staging.c storage.c submit.c ticket.c worker.c
    USES cleave_plan cleave_reduce)
