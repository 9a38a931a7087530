"""The manual's links lead somewhere, and its tutorial works as written."""

import os
import re
import shutil
import sys
from pathlib import Path

from harness.places import ROOT, TESTS

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md"), *TESTS.rglob("*.md")]


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page: Path) -> set[str]:
    """Of the page's headings, as GitHub spells them."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_relative_link_and_anchor_resolves():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))]

    assert links
    assert [f"{page.relative_to(ROOT)}: {link}" for page, link in links if not resolves(page, link)] == []


def test_the_tutorial_shows_a_finding_that_its_fix_removes(xpuprof, shell):
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    profile_before, profile_after, compare = re.findall(r"^\$ (.*)", tutorial, flags=re.MULTILINE)
    [fix] = re.findall(r"```diff\n(.*?)```", tutorial, flags=re.DOTALL)
    slow, fast = ("".join(re.findall(rf"^[{sign}](.*\n)", fix, flags=re.MULTILINE)) for sign in "-+")
    program = Path(shutil.copy(ROOT / "docs/examples/zoom.py", shell.folder))
    folders = [xpuprof.binary.parent, Path(sys.executable).parent, shell.env["PATH"]]
    shell.env["PATH"] = os.pathsep.join(map(str, folders))

    before = shell.run(*profile_before.split())
    program.write_text(program.read_text().replace(slow, fast))
    after = shell.run(*profile_after.split())
    comparison = shell.run(*compare.split())

    assert re.search(r"^small-copies .* 51,200 copies", before.stderr, flags=re.MULTILINE)
    assert "small-copies" not in after.stderr
    assert before.stdout.startswith("100 frames")
    assert after.stdout == before.stdout
    assert re.search(r"^copy device → host .* 51,200 → 100 ", comparison.stdout, flags=re.MULTILINE)
