# Programs on the public API alone.
cleave_add_folders(common balance each heat plate recon stencil tiles)
if(TARGET CUDA::cufft)
    add_subdirectory(fft)
endif()
if(NOT CLEAVE_SANITIZE)
    add_subdirectory(programs)
endif()
