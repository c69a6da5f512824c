"""The manual's commands run, its links lead somewhere, and its reference is current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from catchline.line.config import LineConfig, load_config
from catchline.stations import STATIONS
from scripts import write_reference

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda p: p.stem)
def test_commands_run_as_written(page, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, code in blocks(page):
        result = subprocess.run(
            [*RUNNERS[language], code],
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, f"{code}\n{result.stdout}\n{result.stderr}"
    for config in tmp_path.glob("line.toml"):
        load_config(config, STATIONS, LineConfig)


def test_the_lane_tutorial_names_the_pages_own_buttons():
    words = "".join(p.read_text("utf-8") for p in (ROOT / "src/catchline").rglob("words/*.js"))
    words += (ROOT / "src/catchline/stations/shrimp/text.py").read_text("utf-8")
    tutorial = " ".join((ROOT / "docs/tutorials/lane.md").read_text("utf-8").split())
    names = re.findall(r"\*\*(.*?)\*\*", tutorial)
    assert names
    assert [name for name in names if f'"{name}"' not in words] == []


def test_links_lead_to_files_and_headings():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples/plugin/README.md"]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    names = [page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").glob("*/**/*.md")]
    assert [name for name in names if name not in readme and "results/" not in name] == []


def test_code_and_examples_name_pages_that_exist():
    named = {
        name
        for folder in ("src", "examples", "deploy", "firmware", "scripts", "benchmarks")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".toml", ".ino", ".service", ".conf")
        for name in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))
    }
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


@pytest.fixture(scope="module")
def reference():
    return write_reference.pages()


def test_the_reference_is_current(reference):
    written = {path.name: path.read_text("utf-8") for path in write_reference.FOLDER.iterdir()}
    stale = [name for name in {*reference, *written} if reference.get(name) != written.get(name)]
    assert stale == [], "Run `make docs`, and commit the result."


@pytest.mark.parametrize("name", ["commands.md", "config.md"])
def test_every_argument_and_key_has_a_description(reference, name):
    assert re.findall(r"^.*\|  \|$", reference[name], re.M) == []
