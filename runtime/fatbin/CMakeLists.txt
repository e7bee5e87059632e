pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)

# All that reads untrusted bytes. It needs no context, so it can be fuzzed alone.
cleave_add_layer(fatbin_reader
    SOURCES elf_file.c image.c loaded.c options.c outline.c survey.c units.c wrapper.c
    USES cleave_ptx PkgConfig::ZSTD PkgConfig::LZ4)

# Apart from libcleave, so that programs which do not use it need neither zstd nor LZ4.
add_library(cleave_fatbin SHARED binary.c shelf.c)
add_library(cleave::fatbin ALIAS cleave_fatbin)
target_link_libraries(cleave_fatbin PUBLIC cleave PRIVATE cleave_fatbin_reader)
set_target_properties(cleave_fatbin PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
