cleave_add_layer(exec
    SOURCES array.c backing.c bell.c copies.c copy_pool.c engine.c failure.c fence.c fill.c
            fold_kernel.c guard.c host_uses.c lane.c link.c mail.c moves.c observer.c
            observer_words.c partition.c piece.c reduction.c roster.c routes.c spares.c staging.c
            stopwatch.c storage.c submit.c ticket.c worker.c
            replay/batches.c replay/player.c replay/replay.c replay/sightings.c replay/turn.c
            replay/turn_graph.c replay/turn_order.c replay/turn_table.c
    USES cleave_plan cleave_ranks cleave_reduce cleave_trace)
cleave_embed_kernels(cleave_exec NAME fold_ptx SOURCE ${PROJECT_SOURCE_DIR}/kernels/runtime/fold.cu
    INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/runtime)
