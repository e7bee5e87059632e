cleave_add_test(reducer SOURCES model.c test_reducer.c USES cleave_reduce)
cleave_register_test(reducer_gpu COMMAND test_reducer gpu LABELS gpu)
