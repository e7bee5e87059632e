cleave_add_layer(balance
    SOURCES balancer.c payoff.c profile.c rates.c shares.c
    USES cleave_plan)
