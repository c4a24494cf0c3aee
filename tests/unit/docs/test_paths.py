"""The source names pages, and the pages name files and make targets. A move must break neither."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = sorted((ROOT / "docs").rglob("*.md"))
FOLDERS = ("bench", "controller", "hashing", "manifests", "tests")

each_page = pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)


def found_in(file, pattern):
    return re.findall(pattern, file.read_text(encoding="utf-8"))


def test_every_page_that_the_source_names_exists():
    files = [
        file for folder in FOLDERS for end in ("py", "yaml") for file in (ROOT / folder).rglob(f"*.{end}")
    ]
    named = {path: file for file in files for path in found_in(file, r"\bdocs/[\w/-]+\.\w+")}
    assert named
    assert {path: file for path, file in named.items() if not (ROOT / path).exists()} == {}


@each_page
def test_every_path_that_a_page_names_exists(page):
    from_root = found_in(page, rf"[` ]((?:{'|'.join(FOLDERS)})/[\w/.-]*[\w/])")
    modules = found_in(page, r"`(\w+/[\w/]+\.py)`")
    missing = [path for path in from_root + modules if not (ROOT / path).exists()]
    assert [path for path in missing if not (ROOT / "controller" / path).exists()] == []


@each_page
def test_every_make_target_that_a_page_names_exists(page):
    targets = found_in(ROOT / "Makefile", r"(?m)^([\w-]+):")
    assert set(found_in(page, r"(?m)(?:`|^)make ([\w-]+)")) - set(targets) == set()


def test_the_readme_links_to_every_page():
    linked = {ROOT / path for path in found_in(ROOT / "README.md", r"\]\((docs/[^)#]+)")}
    assert set(PAGES) - linked == set()
