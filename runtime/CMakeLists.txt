# Each layer uses only those before it.
cleave_add_folders(base driver topology ptx compile plan balance infer interpreter backend reduce
    trace ranks exec api)
if(CLEAVE_USE_MPI AND MPI_C_FOUND)
    add_subdirectory(mpi)
endif()
add_subdirectory(fatbin)
if(CLEAVE_BUILD_PROGRAMS)
    cleave_add_folders(cli cudart command)
endif()
