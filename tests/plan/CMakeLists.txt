cleave_add_test(region SOURCES test_region.c USES cleave_plan)
cleave_add_test(reach SOURCES test_reach.c USES cleave_plan)
cleave_add_test(planner SOURCES test_planner.c machine_model.c USES cleave_plan)
cleave_add_test(payoff SOURCES test_payoff.c USES cleave_plan)
