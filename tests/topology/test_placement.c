#include "support/testing.h"

#include "exec/roster.h"
#include "topology/placement.h"

#include <pthread.h>
#include <sched.h>

/* Two sockets of four cores, with GPUs at buses 0x10 and 0x11 on the first and 0x90 on the second.
 */
static const char TWO_SOCKETS[] = "tests/topology/two-sockets.xml";

static void load_machine(const char *path, const char *allowed, host_map *map)
{
    hwloc_topology_t topology = NULL;
    assert_int_equal(hwloc_topology_init(&topology), 0);
    assert_int_equal(hwloc_topology_set_xml(topology, path), 0);
    hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    assert_int_equal(hwloc_topology_load(topology), 0);
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    assert_int_equal(hwloc_bitmap_list_sscanf(mask, allowed), 0);
    host_map_adopt(map, topology, mask);
    hwloc_bitmap_free(mask);
}

static void assert_placed(host_map *map, pci_address pci, const char *cpus, unsigned node)
{
    placement place = placement_choose(map, &(device_info){.pci = pci});
    char found[64];
    hwloc_bitmap_list_snprintf(found, sizeof found, place.core);
    assert_string_equal(found, cpus);
    assert_int_equal(place.node->os_index, node);
    placement_release(&place);
}

static void each_worker_gets_its_own_core_near_its_gpu(void **state)
{
    (void)state;
    host_map map;
    load_machine(test_source_path(TWO_SOCKETS), "0-", &map);
    assert_placed(&map, (pci_address){.bus = 0x10}, "3", 0);
    assert_placed(&map, (pci_address){.bus = 0x11}, "2", 0);
    assert_placed(&map, (pci_address){.bus = 0x90}, "5", 1);
    assert_placed(&map, (pci_address){.bus = 0x10}, "1", 0);
    assert_placed(&map, (pci_address){.bus = 0x10}, "0", 0);
    assert_placed(&map, (pci_address){.bus = 0x10}, "3", 0);
    host_map_release(&map);
}

static void the_mask_wins_over_nearness_but_buffers_stay_near(void **state)
{
    (void)state;
    host_map map;
    load_machine(test_source_path(TWO_SOCKETS), "1", &map);
    assert_placed(&map, (pci_address){.bus = 0x90}, "1", 1);
    assert_placed(&map, (pci_address){.bus = 0x55}, "1", 0);
    host_map_release(&map);
}

static void a_rank_leaves_their_cores_to_earlier_ranks_with_its_cpus(void **state)
{
    (void)state;
    const device_info gpu = {.pci.bus = 0x10}, far_gpu = {.pci.bus = 0x90};
    roster_entry entries[] = {{.device = gpu, .node = 0, .cpus = 7}, /* on another node */
                              {.device = gpu, .node = 1, .cpus = 7},
                              {.device = far_gpu, .node = 1, .cpus = 7},
                              {.device = gpu, .node = 1, .cpus = 8}, /* with other CPUs */
                              {.device = gpu, .node = 1, .cpus = 7}, /* this rank's */
                              {.device = gpu, .node = 1, .cpus = 7}};
    host_map map;
    load_machine(test_source_path(TWO_SOCKETS), "0-", &map);
    roster_leave_cores(&(roster){.entries = entries, .count = 6, .first_own = 4, .end_own = 5},
                       &map);
    assert_placed(&map, gpu.pci, "2", 0);
    assert_placed(&map, far_gpu.pci, "4", 1);
    host_map_release(&map);
}

static void a_real_machine_with_sparse_numbers(void **state)
{
    (void)state;
    const char *path = test_shared_path("topologies/coral-lassen.xml");
    if (!path)
        skip();
    host_map map;
    load_machine(path, "0-", &map);
    assert_placed(&map, (pci_address){.domain = 0x04, .bus = 4}, "84-87", 0);
    assert_placed(&map, (pci_address){.domain = 0x35, .bus = 3}, "164-167", 8);
    host_map_release(&map);
}

typedef struct binding {
    placement place;
    bool pinned;
    cpu_set_t mask;
} binding;

static void *bind_and_look(void *user)
{
    binding *result = user;
    result->pinned = placement_bind_thread(&result->place, true);
    sched_getaffinity(0, sizeof result->mask, &result->mask);
    return NULL;
}

static void a_thread_is_really_pinned_inside_the_process_mask(void **state)
{
    (void)state;
    cpu_set_t given;
    assert_int_equal(sched_getaffinity(0, sizeof given, &given), 0);
    host_map map;
    host_map_load(&map);
    binding result = {.place = placement_choose(&map, &(device_info){.pci.bus = 0xfe})};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, bind_and_look, &result), 0);
    pthread_join(thread, NULL);
    assert_true(result.pinned);
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        assert_int_equal(CPU_ISSET(cpu, &result.mask), hwloc_bitmap_isset(result.place.core, cpu));
        assert_true(!CPU_ISSET(cpu, &result.mask) || CPU_ISSET(cpu, &given));
    }
    placement_release(&result.place);
    host_map_release(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_worker_gets_its_own_core_near_its_gpu),
        cmocka_unit_test(the_mask_wins_over_nearness_but_buffers_stay_near),
        cmocka_unit_test(a_rank_leaves_their_cores_to_earlier_ranks_with_its_cpus),
        cmocka_unit_test(a_real_machine_with_sparse_numbers),
        cmocka_unit_test(a_thread_is_really_pinned_inside_the_process_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
