cleave_add_test(selection SOURCES test_selection.c USES cleave_topology)
cleave_add_test(placement SOURCES test_placement.c USES cleave_exec)
