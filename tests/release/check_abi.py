"""Holds the public headers and libraries to abi.txt, the record of all that has been released.

Usage: check_abi.py BUILD [--record]

Whatever is recorded must stay. Whatever is new must be recorded, which --record does.
"""

import pathlib
import re
import subprocess
import sys

from clang.cindex import CursorKind, Index, TranslationUnit

HERE = pathlib.Path(__file__).resolve().parent
HEADERS = HERE.parents[1] / "include"
RECORD = HERE / "abi.txt"
LIBRARIES = ["libcleave.so.1", "libcleave_fatbin.so.1", "libcleave_mpi.so.1"]

# Their size is passed with them, or the library allocates them.
GROWING = re.compile(r"cleave_(\w+_(desc|info)|arg|stats|part|device_properties|transport_session)")

# Enough of CUDA and MPI for the headers that name their types.
FOREIGN = {
    "mpi.h": "typedef int MPI_Comm;",
    "cuda_runtime_api.h": """
        typedef int cudaError_t; typedef void *cudaStream_t;
        typedef struct { unsigned x, y, z; } dim3;
        enum { cudaSuccess, cudaErrorInsufficientDriver, cudaErrorNoDevice };
        struct cudaFuncAttributes { int maxThreadsPerBlock; };
        const char *cudaGetErrorString(); int cudaFuncGetAttributes();
        int cudaOccupancyMaxActiveBlocksPerMultiprocessor();""",
}


def output_of(*command):
    return subprocess.check_output(command, text=True).strip()


def parse(edit):
    """`edit` may change the text of each header."""
    headers = sorted(HEADERS.glob("cleave/*.h"))
    files = [(str(header), edit(header.read_text())) for header in headers]
    files += [(str(HEADERS / name), text) for name, text in FOREIGN.items()]
    files += [("all.c", "".join(f"#include <cleave/{header.name}>\n" for header in headers))]
    flags = ["-std=c11", f"-I{HEADERS}", "-isystem", output_of("cc", "-print-file-name=include")]
    unit = Index.create().parse(
        "all.c", flags, files, TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    )
    errors = [str(message) for message in unit.diagnostics if message.severity >= message.Error]
    if errors:
        sys.exit("\n".join(errors))
    return unit


def struct_facts(struct):
    size, end = struct.type.get_size(), 0
    yield f"struct {struct.spelling}", f"{size} bytes"
    for field in struct.type.get_fields():
        offset = field.get_field_offsetof() // 8
        end = offset + field.type.get_size()
        if field.spelling != "reserved":
            yield f"field {struct.spelling}.{field.spelling}", f"{field.type.spelling} at {offset}"
    # A later field would lie in bytes that older programs leave unset.
    if struct.spelling.endswith("_desc") and end < size:
        yield f"padding {struct.spelling}", f"{size - end} bytes at its end"


def facts_of(node):
    name = node.spelling
    if node.kind == CursorKind.FUNCTION_DECL:
        yield f"function {name}", node.type.spelling
    elif node.kind == CursorKind.STRUCT_DECL and node.is_definition():
        yield from struct_facts(node)
    elif node.kind == CursorKind.ENUM_DECL:
        for constant in node.get_children():
            yield f"constant {constant.spelling}", str(constant.enum_value)
    elif node.kind == CursorKind.TYPEDEF_DECL:
        yield f"type {name}", node.underlying_typedef_type.spelling
    elif node.kind == CursorKind.MACRO_DEFINITION and not name.endswith(("_", "_H")):
        is_limit = name.startswith("CLEAVE_MAX_")
        words = [token.spelling for token in node.get_tokens()][1:]
        yield f"macro {name}", "".join(words) if is_limit else "defined"


def header_facts(edit=lambda text: text):
    facts = {}
    for node in parse(edit).cursor.get_children():
        path = pathlib.Path(node.location.file.name if node.location.file else "")
        if path.parent == HEADERS / "cleave":
            facts.update(facts_of(node))
            facts[f"header {path.name}"] = "installed"
    return facts


def library_facts(build):
    return {
        f"symbol {symbol}": library
        for library in LIBRARIES
        for symbol in output_of("nm", "-Dj", "--defined-only", f"{build}/lib/{library}").split()
    }


def may_become(subject, then, now):
    kind, name = subject.split()
    if kind == "struct" and GROWING.fullmatch(name):
        return int(now.split()[0]) >= int(then.split()[0])
    return now == then


def breaks(recorded, facts):
    for subject, then in recorded.items():
        if subject not in facts:
            yield f"{subject} is gone"
        elif not may_become(subject, then, facts[subject]):
            yield f"{subject} was {then}, and is {facts[subject]}"
    for subject, now in facts.items():
        if subject.startswith("padding"):
            yield f"{subject}: fill the {now} with `reserved`"


def check_that_breaks_are_seen(facts, libraries):
    for old, new, is_break in [
        ("CLEAVE_ERROR_LIMIT = 4", "CLEAVE_ERROR_LIMIT = 40", True),
        ("    uint64_t launches;", "    uint64_t first, launches;", True),
        ("size_t bytes_each", "uint32_t bytes_each", True),
        ("} cleave_box;", "int64_t more; } cleave_box;", True),
        ("} cleave_array_desc;", "bool more; } cleave_array_desc;", True),
        ("} cleave_array_desc;", "uint64_t more; } cleave_array_desc;", False),
    ]:
        changed = header_facts(lambda text, old=old, new=new: text.replace(old, new)) | libraries
        if changed == facts or any(breaks(facts, changed)) != is_break:
            sys.exit(f"the check misjudges a change to '{new}'")


def main(build, *flags):
    libraries = library_facts(build)
    facts = header_facts() | libraries
    recorded = dict(line.split(": ", 1) for line in RECORD.read_text().splitlines())
    if broken := list(breaks(recorded, facts)):
        sys.exit("Programs that were written against a release would break:\n" + "\n".join(broken))
    check_that_breaks_are_seen(facts, libraries)
    if flags == ("--record",):
        RECORD.write_text("".join(f"{subject}: {facts[subject]}\n" for subject in sorted(facts)))
    elif new := [subject for subject in facts if facts[subject] != recorded.get(subject)]:
        sys.exit("These are new. Record them with `.ci/run record-abi`:\n" + "\n".join(new))
    print(f"all {len(recorded)} recorded facts of the ABI hold")


if __name__ == "__main__":
    main(*sys.argv[1:])
