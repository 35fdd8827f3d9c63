"""The manual's commands and snippets run, its links resolve, and its table is the real one."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from regretcheck import verify

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def runnable(page):
    """Each command with the exit code that its comment gives, and each snippet, in order."""
    for line in (line for block in blocks(page, "console") for line in block.splitlines()):
        if line.startswith("$ "):
            code = re.search(r"# exits? (\d)", line)
            yield shlex.split(line[2:], comments=True), int(code[1]) if code else 0
    for snippet in blocks(page, "python"):
        yield ["python", "-c", snippet], 0


@pytest.mark.full
@pytest.mark.parametrize("page", [p for p in PAGES if any(runnable(p))], ids=lambda p: p.name)
def test_the_commands_and_snippets_run(page, tmp_path):
    for folder in "examples", "adversaries", "benchmarks":
        (tmp_path / folder).symlink_to(ROOT / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, code in runnable(page):
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert result.returncode == code, f"{command}\n{result.stdout}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"(?<!\")\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page_and_shows_the_real_verdicts():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert f"{verify()}\n" in blocks(PAGES[0], "text")


def test_the_example_proof_is_accepted():
    claim = runpy.run_path(str(ROOT / "examples/prove_your_own.py"))["claim"]
    assert verify(claim)[claim.id].verdict == "proved"
