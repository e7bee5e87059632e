cleave_add_test(base SOURCES test_base.c USES cleave_base)
