# What `cmake --install` and CPack give. Installed files find each other by relative paths.

include(CMakePackageConfigHelpers)

set(libraries cleave cleave_fatbin cleave_fatbin_record)
install(TARGETS ${libraries} EXPORT cleave INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/cleave TYPE INCLUDE PATTERN mpi.h EXCLUDE)
# The manual, with the sources that it links to.
foreach(folder docs samples include/cleave kernels/stencil bench/baselines tests/release/outside)
    install(DIRECTORY ${folder}/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()
install(FILES bench/small_loops.cu DESTINATION ${CMAKE_INSTALL_DOCDIR}/bench)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cleave)
set(staged ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/cleave-config.cmake.in ${staged}/cleave-config.cmake
    INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${staged}/cleave-config-version.cmake
    COMPATIBILITY AnyNewerVersion)
install(EXPORT cleave NAMESPACE cleave:: FILE cleave-targets.cmake DESTINATION ${package_folder})
install(FILES ${staged}/cleave-config.cmake ${staged}/cleave-config-version.cmake
              cmake/CleaveEmbed.cmake
    DESTINATION ${package_folder})

function(cleave_install_pkg_config name description requires)
    string(REPLACE - _ library ${name})
    cleave_installed_path(to_libraries ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_LIBDIR})
    cleave_installed_path(to_headers ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_INCLUDEDIR})
    configure_file(cmake/cleave.pc.in ${staged}/${name}.pc @ONLY)
    install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

cleave_install_pkg_config(cleave "${PROJECT_DESCRIPTION}" "")
cleave_install_pkg_config(cleave-fatbin "cleave, for kernels compiled into the program" cleave)

# An export of its own, so that only those who ask for it need MPI.
if(TARGET cleave_mpi)
    install(TARGETS cleave_mpi EXPORT cleave-mpi)
    install(FILES include/cleave/mpi.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cleave)
    install(EXPORT cleave-mpi
        NAMESPACE cleave:: FILE cleave-mpi-targets.cmake DESTINATION ${package_folder})
    cleave_install_pkg_config(cleave-mpi "cleave across the ranks of a job; build with mpicc" cleave)
endif()

# A program with its manual page, which is made from the help of it and of its COMMANDS.
function(cleave_install_program target summary)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" COMMANDS)
    cleave_installed_path(to_libraries ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
    install(TARGETS ${target})
    if(CMAKE_CROSSCOMPILING OR CLEAVE_SANITIZE)
        return()
    endif()
    string(REPLACE _command "" name ${target})
    set(page ${staged}/${name}.1)
    add_custom_command(OUTPUT ${page}
        COMMAND sh ${PROJECT_SOURCE_DIR}/cmake/man_page.sh
                ${page} $<TARGET_FILE:${target}> "${summary}" ${arg_COMMANDS}
        DEPENDS ${target} cmake/man_page.sh cmake/man_page.awk
        VERBATIM)
    add_custom_target(${target}_page ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endfunction()

if(CLEAVE_BUILD_PROGRAMS)
    cleave_install_program(cleave_command "run CUDA programs written for one GPU on several"
        COMMANDS run devices use selftest explain)
    cleave_install_program(cleave-stencil "solve heat, wave and Poisson problems on several GPUs"
        COMMANDS heat2d heat3d wave3d poisson)
    cleave_install_program(cleave-recon "reconstruct a CT scan on several GPUs" COMMANDS phantom)
    cleave_install_program(cleave-bench "measure how work scales over several GPUs")
    set(private_libraries cleave_cudart12 cleave_cudart13 cleave_watch)
    set_target_properties(${private_libraries} PROPERTIES INSTALL_RPATH $ORIGIN/..)
    install(TARGETS ${private_libraries} DESTINATION ${cleave_private_folder})
    install(TARGETS run_gate DESTINATION ${cleave_private_folder}/programs)
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ DEB)
    set(CPACK_SOURCE_GENERATOR "")
    set(CPACK_PACKAGE_VENDOR cleave)
    set(CPACK_PACKAGE_CONTACT "The cleave project")
    set(CPACK_PACKAGE_FILE_NAME cleave-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_PACKAGE_DESCRIPTION "A C library that splits arrays and unmodified kernels over the \
GPUs\nof a machine, with a stencil solver, a CT reconstruction and a benchmark.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION science)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # The example programs name cudart, which the stand-in provides.
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS usr/${cleave_private_folder})
    include(CPack)
endif()
