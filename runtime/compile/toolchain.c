#include "compile/toolchain.h"

#include "base/numbers.h"
#include "base/settings.h"
#include "compile/files.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const nvrtc_names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"};

static const char *if_program(arena *memory, const char *path)
{
    return is_regular_file(path) && access(path, X_OK) == 0 ? path_absolute(memory, path) : NULL;
}

static const char *find_program(arena *memory, const char *name)
{
    if (strchr(name, '/'))
        return if_program(memory, name);
    text_list folders = {0};
    text_push_parts(memory, &folders, getenv("PATH"), ":");
    const char *found = NULL;
    for (size_t i = 0; i < folders.count && !found; i++)
        found = if_program(memory, text_format(memory, "%s/%s", folders.items[i], name));
    return found;
}

static const char *find_nvcc(arena *memory)
{
    const char *named = setting_text(SETTING_NVCC), *home = getenv("CUDA_HOME");
    if (named)
        return find_program(memory, named);
    const char *found = NULL;
    if (home && *home)
        found = if_program(memory, text_format(memory, "%s/bin/nvcc", home));
    if (!found)
        found = find_program(memory, "nvcc");
    if (!found)
        found = if_program(memory, BUILD_TOOLKIT "/bin/nvcc");
    return found ? found : if_program(memory, "/usr/local/cuda/bin/nvcc");
}

/* nvcc finds its parts from the path that it was started by, so a link to it does not work. Other
 * links, such as a compiler cache's, work only by their own name. */
static const char *follow_link_to_nvcc(arena *memory, const char *path)
{
    const char *real = path ? path_real(memory, path) : NULL;
    const char *name = real ? strrchr(real, '/') : NULL;
    return name && strcmp(name, "/nvcc") == 0 ? real : path;
}

static const char *toolkit_of(arena *memory, const char *file)
{
    return path_folder(memory, path_folder(memory, file));
}

static const char *nvrtc_in_toolkit(arena *memory, const char *root)
{
    static const char *const folders[] = {"lib64", "lib"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(folders) && !found; i++)
        for (size_t j = 0; j < COUNT_OF(nvrtc_names) && !found; j++)
            found = path_real(memory,
                              text_format(memory, "%s/%s/%s", root, folders[i], nvrtc_names[j]));
    return found;
}

static const char *nvrtc_on_loader_path(arena *memory)
{
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(nvrtc_names) && !found; i++) {
        void *library = dlopen(nvrtc_names[i], RTLD_LAZY | RTLD_NODELETE);
        if (!library)
            continue;
        struct link_map *map = NULL;
        if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0)
            found = path_real(memory, map->l_name);
        dlclose(library);
    }
    return found;
}

static bool add_header_folders(arena *memory, const char *root, text_list *folders)
{
    if (!is_regular_file(text_format(memory, "%s/include/cuda_fp16.h", root)))
        return false;
    text_push(memory, folders, text_format(memory, "%s/include", root));
    text_push(memory, folders, text_format(memory, "%s/include/cccl", root));
    return true;
}

toolchain toolchain_find(arena *memory)
{
    toolchain tools = {.nvcc = follow_link_to_nvcc(memory, find_nvcc(memory))};

    /* nvcc's own toolkit comes first, so that both compilers are of one version. */
    text_list roots = {0};
    if (tools.nvcc)
        text_push(memory, &roots, toolkit_of(memory, tools.nvcc));
    const char *home = getenv("CUDA_HOME");
    if (home && *home)
        text_push(memory, &roots, home);
    text_push(memory, &roots, BUILD_TOOLKIT);
    text_push(memory, &roots, "/usr/local/cuda");
    for (size_t i = 0; i < roots.count && !tools.nvrtc; i++)
        tools.nvrtc = nvrtc_in_toolkit(memory, roots.items[i]);
    if (!tools.nvrtc)
        tools.nvrtc = nvrtc_on_loader_path(memory);

    bool done = !tools.nvrtc ||
                add_header_folders(memory, toolkit_of(memory, tools.nvrtc), &tools.nvrtc_folders);
    for (size_t i = 0; i < roots.count && !done; i++)
        done = add_header_folders(memory, roots.items[i], &tools.nvrtc_folders);
    return tools;
}

/* Compilers are too large to hash at each start. The inode is left out, since it differs between
 * the machines that share a home. */
static void add_file_identity(digest *sum, const char *path)
{
    struct stat info;
    digest_add_text(sum, path);
    if (!path || stat(path, &info) != 0)
        return;
    int64_t facts[] = {info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
    digest_add(sum, facts, sizeof facts);
}

digest toolchain_identity(arena *memory, const toolchain *tools)
{
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                            "CPATH", "CPLUS_INCLUDE_PATH"};
    digest sum = {0};
    add_file_identity(&sum, tools->nvrtc);
    add_file_identity(&sum, tools->nvcc);
    if (tools->nvcc) {
        const char *host = getenv("NVCC_CCBIN"), *root = toolkit_of(memory, tools->nvcc);
        add_file_identity(&sum, text_format(memory, "%s/nvvm/bin/cicc", root));
        add_file_identity(&sum, find_program(memory, host ? host : "gcc"));
    }
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        digest_add_text(&sum, getenv(variables[i]));
    return sum;
}

int toolchain_nearest_architecture(const int *known, size_t count, int wanted)
{
    int oldest = 0, nearest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!oldest || known[i] < oldest)
            oldest = known[i];
        if (known[i] <= wanted && known[i] > nearest)
            nearest = known[i];
    }
    return nearest ? nearest : oldest ? oldest : wanted;
}
