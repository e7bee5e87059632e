pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)

# All that reads untrusted bytes. It needs no context, so it can be fuzzed alone.
cleave_add_layer(fatbin_reader
    SOURCES elf_file.c host_symbol.c image.c loaded.c options.c outline.c survey.c units.c
            wrapper.c
    USES cleave_ptx PkgConfig::ZSTD PkgConfig::LZ4)

# Apart from libcleave, so that programs which do not use it need neither zstd nor LZ4.
add_library(cleave_fatbin SHARED binary.c kernel_at.c locate.c register.c shelf.c)
add_library(cleave::fatbin ALIAS cleave_fatbin)
target_link_libraries(cleave_fatbin PUBLIC cleave PRIVATE cleave_fatbin_reader ${CMAKE_DL_LIBS})
cleave_make_public(cleave_fatbin)
set_target_properties(cleave_fatbin PROPERTIES EXPORT_NAME fatbin)

# With this too, cleave_kernel_at needs no symbol table. Naming a wrapped call as undefined brings
# the object in early, wherever the program's own libraries stand on the command line.
add_library(cleave_fatbin_record STATIC record.c)
add_library(cleave::fatbin_record ALIAS cleave_fatbin_record)
target_include_directories(cleave_fatbin_record PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
set_target_properties(cleave_fatbin_record PROPERTIES EXPORT_NAME fatbin_record)
target_link_libraries(cleave_fatbin_record PUBLIC cleave_fatbin)
target_link_options(cleave_fatbin_record INTERFACE
    $<HOST_LINK:LINKER:--wrap=__cudaRegisterFatBinary>
    $<HOST_LINK:LINKER:--wrap=__cudaRegisterFunction>
    $<HOST_LINK:LINKER:--undefined=__wrap___cudaRegisterFunction>
    $<HOST_LINK:LINKER:--undefined=__cudaRegisterFunction>)
