"""Compiles the C files of a build that use CUDA's headers against those of CUDA 12.

Usage: check_cuda12.py BUILD FOLDER_OF_HEADERS...
"""

import json
import pathlib
import shlex
import subprocess
import sys


def is_cuda_folder(word):
    return (pathlib.Path(word) / "cuda_runtime_api.h").exists()


def compile_with(entry, folders):
    """Whether the file used the headers. Raises if it does not compile."""
    words = shlex.split(entry["command"])
    if not any(map(is_cuda_folder, words)):
        return False
    words = words[: words.index("-o")]
    first = [flag for folder in folders for flag in ("-isystem", folder)]
    command = [words[0], *first, *words[1:], entry["file"]]
    listed = subprocess.check_output([*command, "-M"], cwd=entry["directory"], text=True)
    if not any(folder in listed for folder in folders):
        return False
    subprocess.check_call([*command, "-fsyntax-only"], cwd=entry["directory"])
    return True


def main(build, *folders):
    entries = json.loads(pathlib.Path(build, "compile_commands.json").read_text())
    runtime = pathlib.Path(__file__).resolve().parents[2] / "runtime"
    count = sum(
        compile_with(entry, folders)
        for entry in entries
        if runtime in pathlib.Path(entry["file"]).resolve().parents
    )
    if not count:
        sys.exit("no file used the headers")
    print(f"{count} files compile against CUDA 12's headers")


if __name__ == "__main__":
    main(*sys.argv[1:])
