#include "topology/placement.h"

#include "base/log.h"

#include <stdlib.h>

/* Where hwloc knows no cores, it still knows logical CPUs. */
static int core_depth(const host_map *map)
{
    return hwloc_get_type_or_below_depth(map->topology, HWLOC_OBJ_CORE);
}

void host_map_adopt(host_map *map, hwloc_topology_t topology, hwloc_const_bitmap_t allowed)
{
    *map = (host_map){.topology = topology, .allowed = hwloc_bitmap_dup(allowed)};
    map->workers_on_core =
        calloc(hwloc_get_nbobjs_by_depth(topology, core_depth(map)), sizeof(unsigned));
    if (!map->allowed || !map->workers_on_core)
        host_map_release(map);
    else
        hwloc_bitmap_and(map->allowed, allowed, hwloc_topology_get_allowed_cpuset(topology));
}

void host_map_load(host_map *map)
{
    *map = (host_map){0};
    hwloc_topology_t topology = NULL;
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    if (mask && hwloc_topology_init(&topology) == 0) {
        hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE,
                                       HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
        /* On Linux hwloc finds the cards itself. This plugin adds only their names, and leaks. */
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "pci");
        /* Binding would escape a mask that the process inherited, so the mask is read first. */
        if (hwloc_topology_load(topology) == 0 &&
            hwloc_get_cpubind(topology, mask, HWLOC_CPUBIND_PROCESS) == 0)
            host_map_adopt(map, topology, mask);
        else
            hwloc_topology_destroy(topology);
    }
    hwloc_bitmap_free(mask);
    if (!map->topology)
        log_line(LOG_WARNING, "hwloc cannot read this machine, so the workers are not pinned");
}

void host_map_release(host_map *map)
{
    if (map->topology)
        hwloc_topology_destroy(map->topology);
    hwloc_bitmap_free(map->allowed);
    free(map->workers_on_core);
    *map = (host_map){0};
}

/* The GPU's position among the machine's cards of its make, whichever of them CUDA shows. */
static unsigned position_of(hwloc_obj_t card)
{
    unsigned position = 0;
    for (hwloc_obj_t other = card->prev_cousin; other; other = other->prev_cousin)
        position += other->attr->pcidev.vendor_id == card->attr->pcidev.vendor_id;
    return position;
}

/* Cores are tried from the last, since the first ones take most interrupts. Each GPU starts at a
 * different one, so that jobs on different GPUs of a machine don't pin to the same core. */
static hwloc_obj_t least_used_core(const host_map *map, hwloc_const_bitmap_t near, unsigned skip)
{
    int depth = core_depth(map);
    unsigned count = 0;
    hwloc_obj_t core = NULL;
    while ((core = hwloc_get_next_obj_covering_cpuset_by_depth(map->topology, near, depth, core)))
        count++;
    hwloc_obj_t best = NULL;
    uint64_t best_rank = UINT64_MAX;
    for (unsigned i = 0; i < count; i++) {
        core = hwloc_get_next_obj_covering_cpuset_by_depth(map->topology, near, depth, core);
        uint64_t rank = (uint64_t)map->workers_on_core[core->logical_index] * count +
                        (2 * count - 1 - i - skip % count) % count;
        if (rank < best_rank) {
            best = core;
            best_rank = rank;
        }
    }
    return best;
}

static hwloc_obj_t only_node(const host_map *map, hwloc_const_bitmap_t cpus)
{
    hwloc_obj_t found = NULL;
    hwloc_obj_t node = NULL;
    while ((node = hwloc_get_next_obj_covering_cpuset_by_type(map->topology, cpus,
                                                              HWLOC_OBJ_NUMANODE, node))) {
        /* Further nodes of the same CPUs are special memory, such as a GPU's own. */
        if (found && !hwloc_bitmap_isequal(found->cpuset, node->cpuset))
            return NULL;
        found = found ? found : node;
    }
    return found;
}

static hwloc_obj_t find_card(const host_map *map, const device_info *gpu)
{
    return hwloc_get_pcidev_by_busid(map->topology, gpu->pci.domain, gpu->pci.bus, gpu->pci.device,
                                     0);
}

placement placement_near(const host_map *map, const device_info *gpu)
{
    placement place = {.topology = map->topology,
                       .near = map->topology ? hwloc_bitmap_dup(map->allowed) : NULL};
    if (!place.near)
        return (placement){0};
    hwloc_obj_t card = find_card(map, gpu);
    hwloc_obj_t home = card ? hwloc_get_non_io_ancestor_obj(map->topology, card)
                            : hwloc_get_root_obj(map->topology);
    if (hwloc_bitmap_intersects(home->cpuset, map->allowed))
        hwloc_bitmap_and(place.near, home->cpuset, map->allowed);
    /* A socket outside the job's cpuset has no CPUs, but may still have its memory. */
    place.node = hwloc_bitmap_iszero(home->cpuset)
                     ? hwloc_get_numanode_obj_by_os_index(
                           map->topology, (unsigned)hwloc_bitmap_first(home->nodeset))
                     : only_node(map, home->cpuset);
    return place;
}

placement placement_choose(host_map *map, const device_info *gpu)
{
    placement place = placement_near(map, gpu);
    place.core = place.near ? hwloc_bitmap_alloc() : NULL;
    hwloc_obj_t core = NULL;
    if (place.core) {
        hwloc_obj_t card = find_card(map, gpu);
        core =
            least_used_core(map, place.near, card ? position_of(card) : (unsigned)gpu->cuda_index);
    }
    if (!core) {
        placement_release(&place);
        return place;
    }
    map->workers_on_core[core->logical_index]++;
    hwloc_bitmap_and(place.core, core->cpuset, place.near);
    if (!place.node)
        place.node = only_node(map, place.core);
    return place;
}

void placement_release(placement *place)
{
    hwloc_bitmap_free(place->core);
    hwloc_bitmap_free(place->near);
    *place = (placement){0};
}

bool placement_bind_thread(const placement *place, bool to_core)
{
    if (!place->topology)
        return false;
    /* Without the strict flag this is a preference, so a full node is no error. */
    if (place->node)
        hwloc_set_membind(place->topology, place->node->nodeset, HWLOC_MEMBIND_BIND,
                          HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
    return hwloc_set_cpubind(place->topology, to_core ? place->core : place->near,
                             HWLOC_CPUBIND_THREAD) == 0;
}
