"""Usage: extract.py FOLDER. Writes the manual's code blocks there, for the preludes to include."""

import shutil
import sys
from pathlib import Path

import manual


def checked_calls():
    """The examples ignore statuses, so these macros look at them."""
    return "".join(
        f"#define {name}(...) must_succeed({name}(__VA_ARGS__), __FILE__, __LINE__)\n"
        for name, (_, result) in manual.public_functions().items()
        if result == "cleave_status"
    )


def main(folder):
    files = {
        f"{block.name}.inc": f'#line {block.line} "{block.page}"\n{block.text}'
        for block in manual.blocks().values()
        if block.language in manual.CODE_LANGUAGES
    }
    files["checked_calls.inc"] = checked_calls()

    # The build watches this file alone, so a change to the prose compiles nothing.
    stamp = folder / "stamp"
    if stamp.exists() and stamp.read_text() == repr(files):
        return
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    stamp.write_text(repr(files))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
