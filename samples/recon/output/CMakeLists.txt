add_library(cleave_recon_output STATIC
    headers.c sample_writer.c sections.c sections_relay.c sink.c slice_folder.c slice_names.c
    tiff_header.c volume_file.c)
target_link_libraries(cleave_recon_output PUBLIC cleave_sample_ranks)
