"""The manual and the examples run as they stand."""

import json
import re
import runpy
import shlex
import shutil
from contextlib import redirect_stdout
from pathlib import Path
from textwrap import dedent

import pytest

from cutwise.cli import main
from cutwise.cli.program import all_commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SCRIPTS = sorted(ROOT.glob("examples/*.py"))
NEED_A_SERVICE = ("serve", "migrate")


def text_of(path):
    return path.read_text(encoding="utf-8")


def blocks(page):
    fenced = re.findall(r"^ *```(\w*)\n(.*?)^ *```$", text_of(page), re.MULTILINE | re.DOTALL)
    return [(language, dedent(code)) for language, code in fenced]


def run_line(line, log):
    words = shlex.split(line, comments=True)[1:]
    if words[0] in NEED_A_SERVICE:
        return
    words, output = (words[:-2], Path(words[-1])) if words[-2:-1] == [">"] else (words, log)
    with output.open("w", encoding="utf-8") as stream, redirect_stdout(stream):
        try:
            status = main(words)
        except SystemExit as leaving:
            status = leaving.code
    assert status == 0, line


@pytest.fixture
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("_beside_the_examples")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path):
    namespace = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, f"<{page.name}>", "exec"), namespace)
        elif language == "json":
            json.loads(code)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("cutwise "):
                    run_line(line, tmp_path / "output.log")


@pytest.mark.usefixtures("_beside_the_examples")
def test_every_example_runs_or_is_used_by_code_that_runs():
    for script in SCRIPTS:
        runpy.run_path(f"examples/{script.name}", run_name="__main__")
    code = [code for page in PAGES for language, code in blocks(page) if language in ("python", "sh")]
    code = "\n".join([*code, *map(text_of, SCRIPTS)])
    files = [path for path in ROOT.glob("examples/**/*.*") if path.suffix not in (".py", ".pyc", ".md")]
    assert files
    assert [path.name for path in files if path.name not in code] == []


def test_the_manual_shows_every_command():
    manual = "\n".join(map(text_of, PAGES))
    assert [command.name for command in all_commands() if f"cutwise {command.name}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []
