cleave_add_layer(exec
    SOURCES array.c backing.c batches.c bell.c copy_pool.c engine.c failure.c fence.c fill.c
            folder.c guard.c host_uses.c lane.c link.c moves.c partition.c piece.c player.c
            reduction.c replay.c routes.c sightings.c spares.c staging.c stopwatch.c storage.c submit.c ticket.c
            turn.c turn_graph.c turn_order.c turn_table.c worker.c
            observer.c observer_words.c copies.c mail.c roster.c
    USES cleave_plan cleave_ranks cleave_reduce cleave_trace)
cleave_embed_kernels(cleave_exec NAME fold_ptx SOURCE ${PROJECT_SOURCE_DIR}/kernels/runtime/fold.cu
    INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/runtime)
