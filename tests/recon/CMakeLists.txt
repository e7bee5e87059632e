cleave_add_folders(input output settings solver)

cleave_add_test(recon_command SOURCES test_command.c USES cleave_test_shell cleave_test_npy)
cleave_add_test(recon_measured SOURCES test_measured.c
    USES cleave_test_harness cleave_test_shell cleave_test_npy)
cleave_register_test(recon_measured_gpu COMMAND test_recon_measured gpu LABELS gpu)
cleave_add_test(recon_ranks SOURCES test_ranks.c USES cleave_test_harness cleave_test_mpirun)
cleave_register_test(recon_ranks_gpu COMMAND test_recon_ranks gpu LABELS gpu)
add_dependencies(test_recon_ranks cleave-recon)
add_dependencies(test_recon_command cleave-recon)
add_dependencies(test_recon_measured cleave-recon)
