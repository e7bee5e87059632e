find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)

add_library(cleave_test_scans STATIC images.c files.c hdf5_files.c opening.c)
target_link_libraries(cleave_test_scans
    PUBLIC cleave_recon_input cleave_test_npy PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::HDF5)

foreach(topic angles arrays exchange folders measured png references threads tiff)
    cleave_add_test(recon_input_${topic} SOURCES test_${topic}.c USES cleave_test_scans)
endforeach()
