#include "fatbin/shelf.h"

#include "base/numbers.h"
#include "fatbin/boundary.h"
#include "fatbin/loaded.h"
#include "fatbin/options.h"
#include "fatbin/wrapper.h"

#include <cleave/fatbin.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct shelved_wrapper {
    struct shelved_wrapper *next;
    const void *address;
    unit_set set;
} shelved_wrapper;

static void shelved_free(shelved_wrapper *shelved)
{
    units_release(&shelved->set);
    free(shelved);
}

static cleave_status start(cleave_context *context, void *bytes)
{
    shelf *fresh = bytes;
    fresh->context = context;
    fresh->targets.oldest = UINT32_MAX;
    for (size_t i = 0; i < cleave_context_partition_count(context); i++) {
        cleave_partition_info part;
        TRY(cleave_context_partition(context, i, &part));
        fresh->targets.oldest = (uint32_t)min_u64(fresh->targets.oldest, part.architecture);
        fresh->targets.newest = (uint32_t)max_u64(fresh->targets.newest, part.architecture);
        fresh->targets.are_interpreted = part.cuda_device < 0;
    }
    pthread_mutex_init(&fresh->lock, NULL);
    return CLEAVE_OK;
}

/* The context frees the modules. */
static void release(void *bytes)
{
    shelf *old = bytes;
    for (shelved_wrapper *left = old->wrappers, *next; left; left = next) {
        next = left->next;
        shelved_free(left);
    }
    arena_release(&old->memory);
    pthread_mutex_destroy(&old->lock);
}

cleave_status shelf_open(cleave_context *context, shelf **opened)
{
    static const cleave_extension extension = {
        .size = sizeof(shelf), .start = start, .release = release};
    void *bytes = NULL;
    TRY(from_core(cleave_context_extension(context, &extension, &bytes)));
    *opened = bytes;
    pthread_mutex_lock(&(*opened)->lock);
    return CLEAVE_OK;
}

cleave_status shelf_close(shelf *opened, cleave_status status)
{
    pthread_mutex_unlock(&opened->lock);
    return status;
}

static shelved_wrapper **link_to(shelf *opened, const void *wrapper)
{
    shelved_wrapper **link = &opened->wrappers;
    while (*link && (*link)->address != wrapper)
        link = &(*link)->next;
    return link;
}

cleave_status shelf_units(shelf *opened, const void *wrapper, unit_set **set)
{
    shelved_wrapper **link = link_to(opened, wrapper);
    if (!*link) {
        shelved_wrapper *fresh = calloc(1, sizeof *fresh);
        if (!fresh)
            return FAIL_NO_HOST_MEMORY();
        *fresh = (shelved_wrapper){.address = wrapper, .set.targets = opened->targets};
        cleave_status status = wrapper_read(wrapper, &fresh->set);
        if (status != CLEAVE_OK) {
            shelved_free(fresh);
            return status;
        }
        *link = fresh;
    }
    *set = &(*link)->set;
    return CLEAVE_OK;
}

static cleave_status load_unit(cleave_context *context, const void *wrapper, code_unit *unit)
{
    recorded_options options = options_read(unit->entries.ptx.options);
    char *rounded = NULL;
    if (options.forbids_contraction)
        TRY(forbid_contraction(unit->ptx, &rounded));
    loaded_place place;
    char label[160];
    snprintf(label, sizeof label, "the PTX in %s",
             loaded_find(wrapper, &place) ? loaded_name(&place) : "an unloaded library");
    cleave_module_desc desc = {.ptx = rounded ? rounded : unit->ptx,
                               .label = label,
                               .max_registers = options.max_registers,
                               .optimization = options.optimization,
                               .load_cache = options.load_cache};
    cleave_status status = from_core(cleave_module_create(context, &desc, &unit->module));
    free(rounded);
    return status;
}

cleave_status shelf_module(shelf *opened, const void *wrapper, const char *symbol,
                           cleave_module **module)
{
    unit_set *set = NULL;
    const outline_symbol *found = NULL;
    TRY(shelf_units(opened, wrapper, &set));
    TRY(units_find(set, symbol, &found));
    code_unit *unit = &set->units.items[found->unit];
    if (!unit->module)
        TRY(load_unit(opened->context, wrapper, unit));
    *module = unit->module;
    return CLEAVE_OK;
}

static cleave_status find_module(cleave_context *context, const void *wrapper, const char *symbol,
                                 cleave_module **module)
{
    REQUIRE(wrapper);
    REQUIRE(symbol);
    REQUIRE(module);
    shelf *opened = NULL;
    TRY(shelf_open(context, &opened));
    return shelf_close(opened, shelf_module(opened, wrapper, symbol, module));
}

cleave_status cleave_fatbin_module(cleave_context *context, const void *wrapper, const char *symbol,
                                   cleave_module **module)
{
    return to_caller(find_module(context, wrapper, symbol, module));
}

cleave_status cleave_fatbin_forget(cleave_context *context, const void *wrapper)
{
    shelf *opened = NULL;
    TRY(to_caller(shelf_open(context, &opened)));
    shelved_wrapper **link = link_to(opened, wrapper);
    shelved_wrapper *old = *link;
    if (old) {
        *link = old->next;
        opened->kernels = (ptx_table){0};
        arena_release(&opened->memory);
        for (size_t i = 0; i < old->set.units.count; i++)
            cleave_module_destroy(old->set.units.items[i].module);
        shelved_free(old);
    }
    return shelf_close(opened, CLEAVE_OK);
}
