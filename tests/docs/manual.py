"""Reads the manual's pages, their blocks, and the public headers."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE_LANGUAGES = ("c", "cpp", "cuda")

FENCED = r"^ *```(?P<language>\w*)\n(?P<fenced>(?:.*\n)*?) *```$"
INDENTED = r"(?<=\n\n)(?P<indented>    .*\n(?:\n?    .*\n)*)"
HEADING = r"^#+ (?P<heading>.*)"
PARTS = re.compile(f"{FENCED}|{INDENTED}|{HEADING}", re.MULTILINE)


@dataclass
class Block:
    name: str  # page/heading, with .2, .3 and so on for a section's later blocks
    language: str  # empty if the block is only indented
    text: str
    page: Path
    line: int


def anchor(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def anchors(page):
    return {anchor(part["heading"]) for part in PARTS.finditer(page.read_text()) if part["heading"]}


def prose(page):
    """The page without its blocks."""
    return PARTS.sub(lambda part: part["heading"] or "", page.read_text())


def blocks_of(page):
    text = page.read_text()
    section, count = "", 0
    for part in PARTS.finditer(text):
        if part["heading"]:
            section, count = anchor(part["heading"]), 0
            continue
        count += 1
        body = "indented" if part["indented"] else "fenced"
        yield Block(
            name=f"{page.stem}/{section}" + (f".{count}" if count > 1 else ""),
            language=part["language"] or "",
            text=textwrap.dedent(part[body]),
            page=page,
            line=text.count("\n", 0, part.start(body)) + 1,
        )


def blocks():
    return {block.name: block for page in PAGES for block in blocks_of(page)}


def public_functions():
    """Maps each name to its header and the type that it returns."""
    declaration = r"^(?:CLEAVE_API|static inline|inline)\s+([^(;]*?)\s*\b(cleave_\w+)\("
    # cxx.h comes first, so that a function that it only overloads keeps its own header.
    headers = sorted((ROOT / "include/cleave").glob("*.h"), key=lambda h: (h.name != "cxx.h", h))
    return {
        name: (header.name, result)
        for header in headers
        for result, name in re.findall(declaration, header.read_text(), re.MULTILINE)
        if not name.endswith("_sized")
    }
