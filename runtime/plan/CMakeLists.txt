cleave_add_layer(plan
    SOURCES atomics.c bands.c cache.c claims.c combine.c conflict.c cut.c deal.c draft.c
        footprint.c frame.c halo.c hull_index.c layout.c overlap.c plan.c planner.c reach.c
        region.c region_walk.c scatter.c state.c steps_launch.c steps_transfer.c tiles.c tiling.c
        weights.c
    USES cleave_base)
