#include "base/numbers.h"
#include "fatbin/boundary.h"
#include "fatbin/elf_file.h"
#include "fatbin/survey.h"

#include <stdlib.h>

struct cleave_binary {
    byte_view bytes;
    cleave_binary_info info;
    arena memory;
};

static cleave_status read_file(const char *path, uint32_t architecture, cleave_binary *binary)
{
    TRY(file_map(path, &binary->bytes));
    cleave_status status =
        survey_binary(binary->bytes, architecture, &binary->memory, &binary->info);
    return status == CLEAVE_OK ? status : FAIL(status, "%s %s", path, error_message());
}

static cleave_status open_binary(const char *path, uint32_t architecture, cleave_binary **binary)
{
    REQUIRE(path);
    REQUIRE(binary);
    cleave_binary *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_NO_HOST_MEMORY();
    cleave_status status = read_file(path, architecture, fresh);
    if (status == CLEAVE_OK)
        *binary = fresh;
    else
        cleave_binary_close(fresh);
    return status;
}

cleave_status cleave_binary_open(const char *path, uint32_t architecture, cleave_binary **binary)
{
    return to_caller(open_binary(path, architecture, binary));
}

void cleave_binary_close(cleave_binary *binary)
{
    if (!binary)
        return;
    file_unmap(binary->bytes);
    arena_release(&binary->memory);
    free(binary);
}

static cleave_status describe(const cleave_binary *binary, cleave_binary_info *info,
                              size_t info_size)
{
    REQUIRE(binary);
    REQUIRE(info);
    memset(info, 0, info_size);
    memcpy(info, &binary->info, min_u64(info_size, sizeof binary->info));
    return CLEAVE_OK;
}

cleave_status cleave_binary_describe_sized(const cleave_binary *binary, cleave_binary_info *info,
                                           size_t info_size)
{
    return to_caller(describe(binary, info, info_size));
}
