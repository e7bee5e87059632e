# A library of its own, so that the core needs no MPI.
add_library(cleave_mpi SHARED transport.c)
add_library(cleave::mpi ALIAS cleave_mpi)
target_link_libraries(cleave_mpi PUBLIC cleave MPI::MPI_C PRIVATE Threads::Threads)
cleave_make_public(cleave_mpi)
set_target_properties(cleave_mpi PROPERTIES EXPORT_NAME mpi)
