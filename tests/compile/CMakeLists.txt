cleave_add_test(compile SOURCES test_compile.c fixture.c USES cleave_compile)
cleave_add_test(compile_cache SOURCES test_cache.c fixture.c USES cleave_compile)
