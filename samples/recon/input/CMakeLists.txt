find_package(PNG REQUIRED)
find_package(TIFF 4.1 REQUIRED)
pkg_search_module(HDF5 REQUIRED IMPORTED_TARGET GLOBAL hdf5>=1.10.5 hdf5-serial>=1.10.5)

add_library(cleave_recon_input STATIC
    angle_table.c angle_text.c angles.c batch.c encoding.c exchange.c format.c hdf5_images.c
    listing.c memory.c names.c npy_images.c open_file.c page.c page_stack.c plain.c png_pages.c
    raw.c remark.c request.c scan.c selection.c sequence.c tiff_pages.c)
target_link_libraries(cleave_recon_input
    PUBLIC cleave_sample_common
    PRIVATE PNG::PNG TIFF::TIFF PkgConfig::HDF5 Threads::Threads)
