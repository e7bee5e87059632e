cleave_add_test(folds SOURCES test_folds.c USES cleave_exec)
cleave_add_test(copy_pool SOURCES test_copy_pool.c USES cleave_exec)
