"""Usage: test_examples.py BUILD_FOLDER [unittest's arguments]. Runs the manual's examples."""

import functools
import math
import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import catalogue
import manual
from manual import ROOT

BUILD = Path(sys.argv.pop(1)).resolve()
BLOCKS = manual.blocks()
FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
PROGRAMS = ("cleave", "cleave-stencil", "cleave-recon", "cleave-bench")
SUBCOMMANDS = {
    "cleave": ("run", "use", "devices", "explain", "selftest"),
    "cleave-stencil": ("heat2d", "heat3d", "wave3d", "poisson"),
    "cleave-recon": ("phantom",),
}


def write_npy(path, shape, value):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    count = math.prod(shape)
    path.write_bytes(b"\x93NUMPY\1\0\x76\0" + header.encode() + struct.pack("<f", value) * count)


def furnish(folder):
    """Puts there what the pages suppose that the reader has."""
    for name, target in catalogue.LINKS.items():
        (folder / name).symlink_to(target.format(root=ROOT, build=BUILD))
    for name, (shape, value) in catalogue.ARRAYS.items():
        write_npy(folder / name, shape, value)
    for block, name in catalogue.FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(BLOCKS[block].text)
    (folder / "cleave.pc").write_text(
        "libdir=build/lib\nName: cleave\nDescription: the build\nVersion: 1\n"
        "Libs: -Lbuild/lib -lcleave\nCflags: -Iinclude\n"
    )


def environment():
    """The build's programs on CPU devices, whatever the caller has set."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "CLEAVE_CACHE_DIR" or not name.startswith(("CLEAVE_", "SIM_", "CUDA_VISIBLE"))
    }
    path = f"{BUILD}/bin:{os.environ['PATH']}"
    return {**kept, "PATH": path, "CLEAVE_DEVICES": "cpu:2", "PKG_CONFIG_PATH": "."}


def lines_of(block):
    return re.sub(r"\\\n\s*", "", block.text).splitlines()


def commands_of(block):
    if block.language == "console":
        return [line[2:] for line in lines_of(block) if line.startswith("$ ")]
    return [line for line in lines_of(block) if line]


@functools.cache
def help_of(*command):
    return subprocess.check_output([*command, "--help"], env=environment(), text=True)


def flags_of(*command):
    return {"--help", "--version", *FLAG.findall(help_of(*command))}


def calls_in(line):
    """Yields each of our programs on the line with its subcommand, and its words before any --."""
    words = shlex.split(line, comments=True)
    for i, word in enumerate(words):
        program = Path(word).name
        has_subcommand = words[i + 1 : i + 2] and words[i + 1] in SUBCOMMANDS.get(program, ())
        if has_subcommand or (program in PROGRAMS and program != "cleave"):
            rest = words[i + 1 :]
            yield [program, *rest[: bool(has_subcommand)]], rest[: (rest + ["--"]).index("--")]


class Examples(unittest.TestCase):
    maxDiff = None

    def shell(self, script):
        with tempfile.TemporaryDirectory() as folder:
            furnish(Path(folder))
            result = subprocess.run(
                ["bash", "-e", "-o", "pipefail", "-c", script],
                cwd=folder,
                env=environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
        self.assertEqual(result.returncode, 0, f"\n{script}\n{result.stdout}")
        return result.stdout

    def test_code_blocks(self):
        self.shell("build/tests/bin/docs_library")
        self.shell("build/tests/bin/docs_ported")
        self.shell("cleave run --split always build/tests/bin/docs_plain")

    def test_commands(self):
        for name, how in catalogue.COMMANDS.items():
            with self.subTest(block=name):
                block = BLOCKS[name]
                script = "\n".join(commands_of(block))
                for old, new in how.changes.items():
                    self.assertIn(old, script)
                    script = script.replace(old, new)
                for start in how.skips:
                    script, count = re.subn(f"(?m)^{re.escape(start)}.*", "", script)
                    self.assertTrue(count, f"no line starts with {start}")
                output = self.shell(f"{how.before}\n{script}")
                if block.language == "console":
                    shown = [line for line in lines_of(block) if not line.startswith("$ ")]
                    self.assertEqual(output.splitlines(), shown)

    def test_files(self):
        for script in catalogue.FILE_CHECKS:
            with self.subTest(script=script):
                self.shell(script)

    def test_flags_of_commands(self):
        for block in BLOCKS.values():
            if block.language not in ("sh", "console", ""):
                continue
            for line in filter(re.compile(r"\bcleave[ -]").search, commands_of(block)):
                for command, words in calls_in(line):
                    with self.subTest(block=block.name, line=line):
                        used = {word.split("=")[0] for word in words if FLAG.match(word)}
                        self.assertEqual(used - flags_of(*command), set())

    def test_flags_in_tables(self):
        for page, program in catalogue.FLAG_TABLES.items():
            known = flags_of(program).union(
                *(flags_of(program, subcommand) for subcommand in SUBCOMMANDS.get(program, ()))
            )
            cells = re.findall(r"(?m)^\| `--.*? \|", manual.prose(ROOT / "docs" / page))
            with self.subTest(page=page):
                self.assertTrue(cells)
                self.assertEqual(set(FLAG.findall("".join(cells))) - known, set())


if __name__ == "__main__":
    unittest.main()
