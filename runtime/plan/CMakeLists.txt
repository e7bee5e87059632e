cleave_add_layer(plan
    SOURCES bands.c cache.c cut.c draft.c frame.c layout.c plan.c planner.c reach.c region.c
            region_walk.c state.c steps_launch.c steps_transfer.c
    USES cleave_base)
