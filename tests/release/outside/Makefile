# The same project with pkg-config. The gliders compile life.cu as they start.
RPATH = -Wl,-rpath,$(shell pkg-config --variable=libdir cleave)

all: glider glider_on_ranks squares

glider: glider.c
	$(CC) $< $(shell pkg-config --cflags --libs cleave) $(RPATH) -o $@

glider_on_ranks: glider.c
	mpicc -DON_RANKS $< $(shell pkg-config --cflags --libs cleave-mpi) $(RPATH) -o $@

squares: squares.cu
	nvcc -std=c++17 -arch=sm_75 $< $(shell pkg-config --cflags --libs cleave-fatbin) \
	    -Xlinker -rpath,$(shell pkg-config --variable=libdir cleave) -o $@
