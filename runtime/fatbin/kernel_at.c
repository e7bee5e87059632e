#include "fatbin/boundary.h"
#include "fatbin/loaded.h"
#include "fatbin/locate.h"
#include "fatbin/register.h"

#include <cleave/fatbin.h>

#include <dlfcn.h>

/* Another library could otherwise come to lie at the addresses by which we keep things. */
static void keep_loaded(const void *function)
{
    loaded_place place;
    if (!loaded_find(function, &place) || !place.object[0])
        return;
    void *library = dlopen(place.object, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (library)
        dlclose(library);
}

static cleave_status find_and_keep(shelf *opened, const void *function, cleave_kernel **kernel)
{
    kernel_origin origin;
    cleave_module *module = NULL;
    if (!register_find(function, &origin.wrapper, &origin.name))
        TRY(locate_kernel(opened, function, &origin));
    TRY(shelf_module(opened, origin.wrapper, origin.name, &module));
    TRY(from_core(cleave_module_kernel(module, origin.name, kernel)));
    ptx_table_entry *entry =
        ptx_table_enter(&opened->kernels, &opened->memory, &function, sizeof function);
    if (entry)
        entry->value = *kernel;
    return CLEAVE_OK;
}

static cleave_status kernel_at(cleave_context *context, const void *function,
                               cleave_kernel **kernel)
{
    REQUIRE(function);
    REQUIRE(kernel);
    shelf *opened = NULL;
    TRY(shelf_open(context, &opened));
    cleave_kernel *known = ptx_table_find(&opened->kernels, &function, sizeof function);
    shelf_close(opened, CLEAVE_OK);
    if (known) {
        *kernel = known;
        return CLEAVE_OK;
    }
    /* Not under our lock, which a library's constructor may want while it holds the loader's. */
    keep_loaded(function);
    TRY(shelf_open(context, &opened));
    return shelf_close(opened, find_and_keep(opened, function, kernel));
}

cleave_status cleave_kernel_at(cleave_context *context, const void *function,
                               cleave_kernel **kernel)
{
    return to_caller(kernel_at(context, function, kernel));
}
