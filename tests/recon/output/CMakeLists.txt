find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)

cleave_add_test(recon_formats SOURCES test_formats.c volumes.c
    USES cleave_recon_output cleave_test_npy PNG::PNG TIFF::TIFF)
cleave_add_test(recon_commit SOURCES test_commit.c volumes.c USES cleave_recon_output)
