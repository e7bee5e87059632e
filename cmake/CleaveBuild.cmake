# Compiler settings and the shape of targets inside this project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH $ORIGIN)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for an MPI or an HDF5 outside the system's folders

# In a toolkit from conda, CUDAToolkit_BIN_DIR has an nvcc that cannot find its parts.
cmake_path(GET CUDAToolkit_NVCC_EXECUTABLE PARENT_PATH cleave_nvcc_folder)

include(GNUInstallDirs)
set(cleave_private_folder ${CMAKE_INSTALL_LIBDIR}/cleave)

set(cleave_warnings
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings
    -Wstrict-prototypes -Wmissing-prototypes)
if(CLEAVE_WERROR)
    list(APPEND cleave_warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${cleave_warnings};-ffp-contract=off>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

if(CLEAVE_SANITIZE)
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:C>:-fsanitize=${CLEAVE_SANITIZE};-fno-sanitize-recover=all>"
        $<$<COMPILE_LANGUAGE:C>:-fno-omit-frame-pointer>)
    add_link_options(-fsanitize=${CLEAVE_SANITIZE})
endif()

# The way from one folder of the installation to another.
function(cleave_installed_path result from to)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from})
    set(${result} ${to} PARENT_SCOPE)
endfunction()

# A shared library that users link. It exports only names that start with cleave_, and stays
# loaded, since dlclose would leave its exit handlers dangling.
function(cleave_make_public target)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
    set_target_properties(${target} PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${exports})
endfunction()

function(cleave_add_folders)
    foreach(folder IN LISTS ARGN)
        add_subdirectory(${folder})
    endforeach()
endfunction()

# One layer of the runtime: the static library cleave_NAME, built on the layers that it USES.
function(cleave_add_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_library(cleave_${name} STATIC ${arg_SOURCES})
    target_include_directories(cleave_${name}
        PUBLIC ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(cleave_${name} PUBLIC ${arg_USES})
endfunction()

# Programs for one GPU, each of one file, built into programs/ as their users would build them.
function(cleave_add_plain_programs target)
    if(CMAKE_CUDA_HOST_COMPILER)
        set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
    endif()
    set(folder ${PROJECT_BINARY_DIR}/programs)
    file(MAKE_DIRECTORY ${folder})
    set(programs "")
    foreach(source IN LISTS ARGN)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source STEM name)
        add_custom_command(OUTPUT ${folder}/${name}
            COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${host_compiler} -O2 -arch=sm_75 -cudart shared
                    ${source} -o ${folder}/${name}
            DEPENDS ${source}
            COMMENT "Building the example program ${name}"
            VERBATIM)
        list(APPEND programs ${folder}/${name})
    endforeach()
    add_custom_target(${target} ALL DEPENDS ${programs})
    install(PROGRAMS ${programs} DESTINATION ${cleave_private_folder}/programs)
endfunction()
