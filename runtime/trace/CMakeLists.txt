# Apart, since the cleave command begins the file for the programs that it starts.
cleave_add_layer(trace_file SOURCES file.c json.c USES Threads::Threads)

cleave_add_layer(trace
    SOURCES device_clock.c ranges.c timeline.c
    USES cleave_backend cleave_trace_file)
