# cleave_embed_kernels(<target> NAME <symbol> SOURCE <file.cu | file.ptx>
#                      [ARCH <n>] [OPTIONS <nvcc option>...]
#                      [INCLUDE_DIRECTORIES <folder>...] [DEFINITIONS <NAME[=value]>...])
#
# Compiles a file to PTX at build time and links the text into the target. The generated header
# <symbol>.h declares `extern const char symbol[]`, to be passed as cleave_module_desc.ptx.
#
# PTX for one architecture runs on every later one, so ARCH defaults to the lowest, 75. A .ptx file
# is taken as it is. CMake's CUDA language need not be enabled.

cmake_policy(VERSION 3.22)

# At build time this file is run as a script, which turns the PTX into C.
if(CMAKE_SCRIPT_MODE_FILE)
    file(READ "${PTX}" bytes HEX)
    # Characters, since C bounds the length of a string literal.
    string(REPEAT ".." 16 one_line)
    string(REGEX REPLACE "(${one_line})" "\\1\n" bytes "${bytes}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${bytes}")
    file(WRITE "${OUTPUT}" "#include \"${NAME}.h\"\n\nconst char ${NAME}[] = {\n${bytes}0};\n")
    return()
endif()

function(cleave_embed_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 arg
        "" "NAME;SOURCE;ARCH" "OPTIONS;INCLUDE_DIRECTORIES;DEFINITIONS")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cleave_embed_kernels: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT arg_SOURCE OR NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "cleave_embed_kernels needs a SOURCE, and a NAME that is valid in C")
    endif()
    if(NOT arg_ARCH)
        set(arg_ARCH 75)
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded")
    cmake_path(ABSOLUTE_PATH arg_SOURCE NORMALIZE OUTPUT_VARIABLE source)
    file(CONFIGURE OUTPUT "${folder}/${arg_NAME}.h" @ONLY CONTENT [[
/* Made by cleave_embed_kernels. */
#pragma once

#ifdef __cplusplus
extern "C" const char @arg_NAME@[];
#else
extern const char @arg_NAME@[];
#endif
]])

    if(source MATCHES "\\.[pP][tT][xX]$")
        set(ptx "${source}")
    else()
        set(ptx "${folder}/${arg_NAME}.ptx")
        if(NOT CUDAToolkit_NVCC_EXECUTABLE)
            find_package(CUDAToolkit REQUIRED)
        endif()
        get_property(headers GLOBAL PROPERTY CLEAVE_HEADERS_FOLDER)
        set(options -arch=compute_${arg_ARCH} "-I${headers}" ${arg_OPTIONS})
        if(CMAKE_CUDA_HOST_COMPILER)
            list(APPEND options -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
        endif()
        foreach(directory IN LISTS arg_INCLUDE_DIRECTORIES)
            if(NOT directory MATCHES "^\\$<")
                cmake_path(ABSOLUTE_PATH directory NORMALIZE)
            endif()
            list(APPEND options "-I${directory}")
        endforeach()
        list(TRANSFORM arg_DEFINITIONS PREPEND -D)
        # nvcc does not escape spaces in the rule's target, so that is given as a relative path.
        add_custom_command(OUTPUT "${ptx}"
            COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -ptx ${options} ${arg_DEFINITIONS}
                    -MD -MF "${ptx}.d" -MT ${target}_embedded/${arg_NAME}.ptx
                    -o "${ptx}" "${source}"
            DEPENDS "${source}"
            DEPFILE "${ptx}.d"
            COMMENT "Compiling ${arg_SOURCE} to PTX"
            VERBATIM)
    endif()

    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if("C" IN_LIST languages)
        set(generated "${folder}/${arg_NAME}.c")
    else()
        set(generated "${folder}/${arg_NAME}.cpp")
    endif()
    add_custom_command(OUTPUT "${generated}"
        COMMAND "${CMAKE_COMMAND}" "-DPTX=${ptx}" "-DNAME=${arg_NAME}" "-DOUTPUT=${generated}"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        DEPENDS "${ptx}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        COMMENT "Embedding ${arg_NAME}"
        VERBATIM)
    target_sources(${target} PRIVATE "${generated}")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")

    # A target sees only the rules of the folder that declared it.
    get_target_property(target_folder ${target} BINARY_DIR)
    if(NOT target_folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
        add_custom_target(${target}_${arg_NAME} DEPENDS "${generated}")
        add_dependencies(${target} ${target}_${arg_NAME})
        set_source_files_properties("${generated}" TARGET_DIRECTORY ${target}
            PROPERTIES GENERATED TRUE)
    endif()
endfunction()
