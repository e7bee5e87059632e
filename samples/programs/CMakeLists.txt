# Ordinary single-GPU programs, for `cleave run` and its benchmark.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
cleave_add_plain_programs(example_programs ${sources})
