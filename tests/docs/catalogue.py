"""How each block of the manual is tested.

A block is named by its page and its heading's anchor, as in "arrays/copies". A section's later
blocks add .2, .3 and so on. Each must be included by a file in preludes/, or be listed here.
The flags of cleave's programs are checked against --help in all commands, run or not.
"""

from dataclasses import dataclass, field


@dataclass
class Run:
    """Runs a block's commands in a folder of their own, and compares any output that it shows."""

    before: str = ""
    changes: dict = field(default_factory=dict)  # mostly smaller sizes
    skips: dict = field(default_factory=dict)  # the start of a line, and why it is not run


# What that folder holds, beside FILES.
LINKS = {
    "build": "{build}",
    "include": "{root}/include",
    "samples": "{root}/samples",
    "topology": "{root}/tests/topology",
    "app": "{build}/tests/bin/docs_plain",
    "plain": "{build}/bin/sample-plate",
    "ported-app": "{build}/bin/sample-heat",
}
ARRAYS = {"block.npy": ((8, 8, 8), 1), "charge.npy": ((8, 8), 1), "model.npy": ((12,) * 3, 1500)}

# Blocks that are whole files.
FILES = {
    "api/a-whole-program": "scale.cu",
    "api/a-whole-program.2": "scale.c",
    "tiles/kernels-that-take-views": "smooth.cu",
    "simulator/machine-files": "simulator/machines/manual.ini",
    "recon-settings/ini-files": "settings/scan.ini",
    "stencil-files/receivers": "line.csv",
}

SIMULATED = "unset CLEAVE_DEVICES; export LD_LIBRARY_PATH=$PWD/build/sim"
SCAN = "cleave-recon phantom --quiet --size 12x4 --views 12 --air 60000 --output"

# Uses of those files that no page shows.
FILE_CHECKS = [
    f"{SIMULATED}; SIM_MACHINE=simulator/machines/manual.ini cleave devices | grep 0000:90:00.0",
    f"""cd settings; {SCAN} views/; mkdir 'flats #2'; cp views/slice_00000.tif 'flats #2'
    for file in views/slice_*; do mv $file ${{file/slice/proj}}; done
    cleave-recon scan.ini --step 30 --output volume.tif""",
]

SAME_NVCC = "README/cleave.3 runs the same"
BENCHMARK = "a benchmark"
NO_MPI = "it needs MPI; the tests of ranks run the like"

COMMANDS = {
    "README/cleave.2": Run(),
    "README/cleave.3": Run(before="rm app; cp samples/plate/plain.cu app.cu"),
    "api/a-whole-program.3": Run(),
    "balance/balance": Run(),
    "benchmarks/the-model": Run(
        changes={"--plot docs/figures/": "--size 256x256 --cube 64 --plot "}
    ),
    "benchmarks/your-own-program": Run(changes={"16000 500": "32 2"}),
    "devices/cleave-use": Run(
        before=f"{SIMULATED}; ln -s /bin/true render",
        changes={"python train.py": "true", "16G": "1G"},
    ),
    "links/the-self-test": Run(),
    "porting/porting-a-program": Run(),
    "porting/1-cleave-run.2": Run(changes={"8192": "32"}, skips={"nvcc": SAME_NVCC}),
    "recon/cleave-recon": Run(
        before=f"{SCAN} scan/",
        changes={"--size 128": "--size 8 --views 12", "--step -1": "--step -30"},
        skips={"cleave-recon tooth.h5": "it needs a measured scan"},
    ),
    "recon/the-phantom": Run(changes={"288x1 --views 720": "16x1 --views 24"}),
    "recon-settings/cleave-recon-settings": Run(
        before=f"{SCAN} scan/; printf 'sod=300\\nsdd=450\\npixel=1\\nstep=30' >bench.ini",
        changes={"--step -1 --axis auto": "--step -30"},
        skips={"cleave-recon scan/part.xtekct": "it needs a Nikon scan"},
    ),
    "run/cleave-run": Run(skips={"nvcc": SAME_NVCC}),
    "run/the-report": Run(),
    "run/when-to-split": Run(
        changes={
            "build/programs/small_loops": "build/programs/small_loops tiny",
            "share:3": "cpu:3",
        },
        skips={"build/programs": "it needs a GPU"},
    ),
    "simulator/the-simulated-cuda-runtime": Run(
        before="unset CLEAVE_DEVICES", changes={"256x256": "32x32 --steps 2"}
    ),
    "stencil/cleave-stencil": Run(
        changes={
            "640x400 --steps 100": "64x40 --steps 2",
            "--spacing 12.5": "--spacing 200",
            "--steps 4000": "--steps 2",
        }
    ),
    "stencil/waves": Run(changes={"96 --steps 380": "16 --steps 2"}),
    "stencil/snapshots": Run(
        changes={"256 --steps 1000": "12 --steps 2"}, skips={"paraview": "another program"}
    ),
    "stencil/checkpoints": Run(changes={"1024 --steps 1000000": "8 --steps 2", "0,1": "cpu:3"}),
    "trace/traces": Run(
        changes={
            "cleave use": "LD_LIBRARY_PATH=$PWD/build/sim CLEAVE_DEVICES= cleave use",
            "share:4": "cpu:4 --size 32 --steps 2",
        }
    ),
    "troubleshooting/troubleshooting": Run(
        skips={"cleave selftest": "links/the-self-test runs it"}
    ),
}

# Blocks that quote a message, and a part that must be both there and in the source.
MESSAGES = {
    "interpreter/what-it-runs": "the interpreter does not support … of the PTX)",
    "interpreter/faults": "executed a trap",
    "launching/declaring-a-footprint": "the footprint declared for … is too small",
    "ranks/when-something-goes-wrong": "made different calls",
    "run/programs-that-run-as-they-are": ". So it runs as it is, on one GPU. ",
}

CMAKE = "a fragment of CMake; the samples and tests are built with the like"
OUTSIDE = "tests/release/check_packages.sh builds a whole project in this way"
FUZZING = "minutes of fuzzing, with clang"

NOT_RUN = {
    "README/cleave": "it is what runs these tests",
    "architecture/architecture": "a diagram",
    "benchmarks/benchmarks": BENCHMARK,
    "benchmarks/targets": BENCHMARK,
    "benchmarks/under-mpirun": NO_MPI,
    "benchmarks/the-model.2": "formulas",
    "devices/cleave-devices": "the output of a real GPU",
    "explain/explaining-a-launch": "tests/command/test_explain.c runs it, and compares",
    "explain/the-command": "a synopsis",
    "inference/testing-it": "ten minutes of a test",
    "install/your-project": OUTSIDE,
    "install/your-project.2": OUTSIDE,
    "interpreter/the-comparison-with-a-gpu": "it needs a GPU",
    "modules/embedding-at-build-time": CMAKE,
    "modules/kernels-by-address": CMAKE,
    "modules/looking-into-a-file": FUZZING,
    "ptx/fuzzing": FUZZING,
    "ranks/several-machines-with-mpi.2": CMAKE,
    "ranks/several-machines-with-mpi.3": NO_MPI,
    "ranks/devices-and-cores": "it needs Slurm",
    "recon/several-machines": NO_MPI,
    "recon/speed": BENCHMARK,
    "recon/speed.2": BENCHMARK,
    "recon-input/flats-and-darks": "a fragment",
    "stencil/several-machines": NO_MPI,
    "stencil-method/speed": BENCHMARK,
    "trace/what-it-shows": "it needs Perfetto",
    "trace/nvtx": "it needs Nsight Systems",
}

# The program whose flags a page's tables list.
FLAG_TABLES = {
    "benchmarks.md": "cleave-bench",
    "devices.md": "cleave",
    "explain.md": "cleave",
    "recon-settings.md": "cleave-recon",
    "run.md": "cleave",
    "stencil.md": "cleave-stencil",
}
