/* `cleave devices`, on simulated machines. */
#include "command/shell.h"

static void the_table_says_what_is_chosen_and_why(void **state)
{
    (void)state;
    assert_int_equal(shell("SIM_MACHINE=display-second cleave devices | tr -s ' '"), 0);
    assert_contains(shell_output, "CUDA smi Name Memory Free SMs CC Display NUMA CPUs PCI UUID\n");
    assert_contains(shell_output, "\n0 1 Tesla T4 5");
    assert_contains(shell_output, "\n1 0 NVIDIA T400 1");
    assert_contains(shell_output, " 6 7.5 yes ");
    assert_contains(shell_output, "GPU 1 is left out: it drives a display, and GPU 0 can do");
    assert_contains(shell_output, "Chosen: (simulated) 1 GPU: Tesla T4 (CUDA 0)\n");
    assert_int_equal(shell("SIM_MACHINE=peer-islands cleave devices | tr -s ' '"), 0);
    assert_contains(shell_output, "\n 0 - yes no no\n 1 yes - no no\n 2 no no - yes\n");
}

static void json_holds_every_fact(void **state)
{
    (void)state;
    json_t *root = shell_json("SIM_MACHINE=peer-islands cleave devices --json --devices 3,2");
    assert_int_equal(json_array_size(json_object_get(root, "devices")), 4);
    assert_int_equal(json_integer_value(json_array_get(json_object_get(root, "chosen"), 0)), 3);
    assert_string_equal(json_string_value(gpu_field(root, 2, "name")), "NVIDIA A30");
    assert_string_equal(json_string_value(gpu_field(root, 2, "pci_address")), "0000:90:00.0");
    assert_string_equal(json_string_value(gpu_field(root, 2, "cpus")), "4-7");
    assert_string_equal(json_string_value(gpu_field(root, 2, "compute_capability")), "8.0");
    assert_int_equal(json_integer_value(gpu_field(root, 2, "numa_node")), 1);
    assert_int_equal(json_integer_value(gpu_field(root, 2, "memory_bytes")), 4LL << 30);
    assert_int_equal(json_integer_value(gpu_field(root, 2, "order")), 1);
    assert_int_equal(json_array_size(gpu_field(root, 2, "peers")), 1);
    assert_int_equal(json_integer_value(json_array_get(gpu_field(root, 2, "peers"), 0)), 3);
    assert_true(json_is_true(gpu_field(root, 2, "chosen")));
    assert_true(json_is_false(gpu_field(root, 0, "chosen")));
    assert_true(json_is_null(gpu_field(root, 0, "order")));
    json_decref(root);
}

static void names_stay_text_and_unknowns_are_null(void **state)
{
    (void)state;
    json_t *root = shell_json("printf '[machine]\\nnvml = missing\\n[gpu 0]\\nname = 4090\\n"
                              "[gpu 1]\\nname = A \"B\" \\377\\n' >odd.ini && "
                              "SIM_MACHINE=./odd.ini cleave devices --json");
    assert_string_equal(json_string_value(gpu_field(root, 0, "name")), "4090");
    assert_string_equal(json_string_value(gpu_field(root, 1, "name")), "A \"B\" ?");
    assert_true(json_is_null(gpu_field(root, 0, "smi_index")));
    assert_true(json_is_null(gpu_field(root, 0, "free_bytes")));
    json_decref(root);
    assert_fails("SIM_MACHINE=./odd.ini cleave devices --list smi", 1, "use --list uuids");
}

static void lists_hold_the_chosen_alone(void **state)
{
    (void)state;
    assert_prints("SIM_MACHINE=display-first cleave devices --list indices", "1\n");
    assert_prints("SIM_MACHINE=display-second cleave devices --list smi --devices all", "1,0\n");
    assert_prints("SIM_MACHINE=zero-byte-uuid cleave devices --list uuids",
                  "GPU-ab00cdef-1111-2222-3333-444455556666\n");
    assert_prints(
        "SIM_MACHINE=zero-byte-uuid CLEAVE_DEVICES=gpu-AB00F cleave devices --list indices", "1\n");
    assert_prints("SIM_MACHINE=mig cleave devices --list uuids --devices 1 | cut -c1-4", "MIG-\n");
    assert_prints("SIM_MACHINE=peer-islands CUDA_VISIBLE_DEVICES=3,1 "
                  "cleave devices --list smi --devices 0",
                  "3\n");
}

static void a_machine_without_gpus_is_described_but_gives_no_list(void **state)
{
    (void)state;
    json_t *root = shell_json("SIM_MACHINE=no-driver cleave devices --json");
    assert_int_equal(json_array_size(json_object_get(root, "devices")), 0);
    assert_contains(json_string_value(json_object_get(root, "why_none")), "no NVIDIA driver");
    json_decref(root);
    assert_fails("SIM_MACHINE=no-driver cleave devices --list uuids", 1, "no NVIDIA driver");
    assert_string_equal(shell_output, "");
    assert_fails("CUDA_VISIBLE_DEVICES= cleave devices --devices all", 1,
                 "CUDA_VISIBLE_DEVICES=''");
}

static void misuse_is_named(void **state)
{
    (void)state;
    assert_fails("cleave", 2, "name a command");
    assert_fails("cleave list", 2, "no command 'list'");
    assert_fails("cleave devices --jsn", 2, "unknown flag '--jsn'");
    assert_fails("cleave devices --list names", 2, "indices, smi or uuids");
    assert_fails("cleave devices --json --list uuids", 2, "not both");
    assert_fails("cleave devices --devices fastest", 2, "GPU 1 (NVIDIA A30");
    assert_fails("cleave devices --devices 2", 1, "not there");
    assert_fails("cleave devices >/dev/full", 1, "cannot write");
    assert_int_equal(shell("cleave --help && cleave devices -h && cleave use --help"), 0);
    assert_contains(shell_output, "--each");
}

int main(void)
{
    shell_simulate(SIMULATED_LIBRARY_DIR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_says_what_is_chosen_and_why),
        cmocka_unit_test(json_holds_every_fact),
        cmocka_unit_test(names_stay_text_and_unknowns_are_null),
        cmocka_unit_test(lists_hold_the_chosen_alone),
        cmocka_unit_test(a_machine_without_gpus_is_described_but_gives_no_list),
        cmocka_unit_test(misuse_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
