add_library(cleave_test_harness STATIC harness.c)
target_link_libraries(cleave_test_harness PUBLIC cleave cleave_test_support)
foreach(program blur compact flat3d heat2d life matmul smooth1d transpose wave3d)
    cleave_embed_kernels(cleave_test_harness NAME ${program}_ptx SOURCE ${PROJECT_SOURCE_DIR}/samples/programs/${program}.cu)
endforeach()
cleave_embed_kernels(cleave_test_harness NAME kernels_ptx SOURCE kernels.cu)

# The same program runs on CPU devices, and as NAME_gpu on partitions that share the GPU.
function(cleave_add_device_test name)
    cleave_add_test(${name} SOURCES test_${name}.c USES cleave_test_harness Threads::Threads ${ARGN})
    cleave_register_test(${name}_gpu COMMAND test_${name} gpu LABELS gpu)
endfunction()

foreach(name arrays declarations declared_programs kernel_pointers memory modules programs
        refusals workers)
    cleave_add_device_test(${name})
endforeach()

target_sources(test_programs PRIVATE example_run.c)
target_link_libraries(test_programs PRIVATE infer_examples)

cleave_add_device_test(atomics)
cleave_embed_kernels(test_atomics NAME atomics_ptx SOURCE atomics.cu)
cleave_embed_kernels(test_atomics NAME atomics_90_ptx SOURCE atomics.cu ARCH 90)

cleave_add_test(cxx SOURCES test_cxx.cpp USES cleave_test_harness)
add_library(cleave_test_explaining STATIC explaining.c)
target_link_libraries(cleave_test_explaining PUBLIC cleave_test_harness)
foreach(name axis explain explain_regions)
    cleave_add_test(${name} SOURCES test_${name}.c USES cleave_test_explaining)
endforeach()

if(CLEAVE_BUILD_PROGRAMS)
    cleave_add_test(plain_launch SOURCES test_plain_launch.c LABELS gpu
        USES cleave_test_harness cleave_test_npy cleave_baselines)
endif()

cleave_add_device_test(inference)
cleave_add_device_test(auto_split)
cleave_embed_kernels(cleave_test_harness NAME stepping_ptx SOURCE stepping.cu OPTIONS -lineinfo)
cleave_add_device_test(never_split)
cleave_embed_kernels(test_never_split NAME talking_ptx SOURCE talking.cu OPTIONS -lineinfo)
cleave_embed_kernels(test_never_split
    NAME talking_hopper_ptx SOURCE talking_hopper.cu ARCH 90 OPTIONS -lineinfo)

cleave_add_device_test(by_address)
cleave_embed_kernels(test_by_address NAME by_address_ptx SOURCE by_address.cu)

cleave_add_device_test(overlap_and_replay)
target_sources(test_overlap_and_replay PRIVATE loop_rig.c)
cleave_embed_kernels(test_overlap_and_replay NAME loops_ptx SOURCE loops.cu)

cleave_add_device_test(shares)
target_sources(test_shares PRIVATE uneven_rig.c)
cleave_embed_kernels(test_shares NAME uneven_ptx SOURCE uneven.cu)
cleave_embed_kernels(test_explain NAME awkward_shifts_ptx SOURCE awkward_shifts.cu)
