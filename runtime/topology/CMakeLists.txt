pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc>=2.1)

cleave_add_layer(topology
    SOURCES device.c placement.c selection.c
    USES cleave_driver PkgConfig::HWLOC)
