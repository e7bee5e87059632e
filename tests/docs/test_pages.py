"""The manual's links, names and messages, and that no block goes untested."""

import functools
import re
import unittest

import catalogue
import manual
from manual import ROOT

PRODUCT = ("CMakeLists.txt", "bench", "cmake", "include", "kernels", "runtime", "samples")


@functools.cache
def sources(*places):
    paths = [path for place in places for path in [ROOT / place, *(ROOT / place).rglob("*")]]
    return "\n".join(path.read_text(errors="replace") for path in paths if path.is_file())


def table_rows(page):
    lines = manual.prose(ROOT / page).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:2] == "| "]


def links(page):
    for target in re.findall(r"\]\(([^)\s]+)\)", manual.prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield target, (page.parent / path).resolve() if path else page, anchor


class Pages(unittest.TestCase):
    def test_every_block_is_tested_or_has_a_reason(self):
        listed = {*catalogue.COMMANDS, *catalogue.FILES, *catalogue.NOT_RUN, *catalogue.MESSAGES}
        included = set(re.findall(r'#include "(.*/.*)\.inc"', sources("tests/docs/preludes")))
        blocks = set(manual.blocks())
        self.assertEqual(blocks - listed - included, set(), "see tests/docs/catalogue.py")
        self.assertEqual(listed - blocks, set(), "the catalogue lists blocks that are gone")

    def test_links_resolve(self):
        for page in manual.PAGES:
            for target, path, anchor in links(page):
                with self.subTest(page=page.name, link=target):
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, manual.anchors(path))

    def test_the_readme_leads_to_every_page(self):
        linked = {path for _, path, _ in links(ROOT / "README.md")}
        self.assertEqual(set((ROOT / "docs").glob("*.md")) - linked, set())

    def test_the_api_page_has_every_function_with_its_header(self):
        listed = {
            (name, row[2].strip("`*"))
            for row in table_rows("docs/api.md")
            if len(row) == 4
            for name in re.findall(r"`(cleave_\w+)`", row[1])
        }
        declared = {(name, header) for name, (header, _) in manual.public_functions().items()}
        self.assertEqual(listed, declared)

    def test_the_api_page_has_every_status(self):
        listed = {row[0].strip("`") for row in table_rows("docs/api.md")}
        declared = set(re.findall(r"(CLEAVE_\w+) = ", sources("include/cleave/status.h")))
        self.assertEqual(declared - listed, set())

    def test_names_exist(self):
        name = re.compile(r"\b(?:cleave|CLEAVE)_\w*[^\W_]\b")
        known = set(name.findall(sources(*PRODUCT, "tests/simulator", "tests/release/outside")))
        for page in manual.PAGES:
            with self.subTest(page=page.name):
                self.assertEqual(set(name.findall(page.read_text())) - known, set())

    def test_quoted_messages_are_in_the_source(self):
        joined = re.sub(r'"\s*"', "", sources("runtime", "samples"))
        rows = table_rows("docs/troubleshooting.md")
        quoted = [row[0].strip("`") for row in rows if re.fullmatch("`[^`]*`", row[0])]
        for message in [*quoted, *catalogue.MESSAGES.values()]:
            with self.subTest(message=message):
                self.assertTrue(re.search(pattern_of(message), joined))
        blocks = manual.blocks()
        for name, message in catalogue.MESSAGES.items():
            self.assertRegex(blocks[name].text, pattern_of(message))


def pattern_of(message):
    return ".*".join(re.escape(part) for part in message.split("…"))


if __name__ == "__main__":
    unittest.main()
