"""The manual and the examples run as they stand, and give the outputs that they show."""

import io
import json
import math
import re
import runpy
import shlex
import shutil
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from decimal import Decimal
from pathlib import Path
from textwrap import dedent

import pytest

from cutwise.cli import main
from cutwise.cli.program import all_commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SCRIPTS = sorted(ROOT.glob("examples/*.py"))
NEED_A_SERVICE = ("serve", "migrate", "store", "performance")
LOG = Path("output.log")
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
TOKEN = rf"\.\.\.|{NUMBER}|\w+|[^\s─]"  # a table's rules are as long as its last digits make them


def text_of(path):
    return path.read_text(encoding="utf-8")


def blocks(page):
    """Each block's language and code, and the `text` block directly below it, if any."""
    pattern = r"^ *```(\w*)\n(.*?)^ *```$(?:\s*```text\n(.*?)^ *```$)?"
    fenced = re.findall(pattern, text_of(page), re.MULTILINE | re.DOTALL)
    return [(language, dedent(code), shown) for language, code, shown in fenced]


def agrees(shown, real):
    """Whether the texts are equal, but for spacing, rounding to the decimals shown, and `...` for any part."""

    def same(token, other):
        if "." in token and re.fullmatch(NUMBER, token) and re.fullmatch(NUMBER, other):
            half_a_digit = 0.5 * 10.0 ** Decimal(token).as_tuple().exponent
            return math.isclose(float(token), float(other), abs_tol=half_a_digit)
        return token == other

    real, ends = re.findall(TOKEN, real), {0}
    for token in re.findall(TOKEN, shown):
        if token == "...":
            ends = set(range(min(ends, default=len(real) + 1), len(real) + 1))
        else:
            ends = {at + 1 for at in ends if at < len(real) and same(token, real[at])}
    return len(real) in ends


def run_python(code, name, namespace):
    """For each `print` with a comment: the comment, and all that the line printed."""
    printed = defaultdict(io.StringIO)
    namespace["print"] = lambda *values, **options: print(*values, **options, file=printed[sys._getframe(1).f_lineno])
    exec(compile(code, name, "exec"), namespace)
    comments = [re.fullmatch(r" *print\(.*\)  # (.*)", line) for line in code.splitlines()]
    return [(comment[1], printed[number].getvalue()) for number, comment in enumerate(comments, 1) if comment]


def run_command(line):
    words = shlex.split(line, comments=True)[1:]
    if words[0] in NEED_A_SERVICE:
        return ""
    words, output = (words[:-2], Path(words[-1])) if words[-2:-1] == [">"] else (words, LOG)
    with output.open("w", encoding="utf-8") as stream, redirect_stdout(stream):
        try:
            status = main(words)
        except SystemExit as leaving:
            status = leaving.code
    assert status == 0, line
    return text_of(LOG) if output == LOG else ""


def run_curl(line, client):
    file, path = re.fullmatch(r"curl .*-d @(\S+) http://127.0.0.1:8000(\S+)", line).groups()
    return client.post(path, content=Path(file).read_bytes(), headers={"Content-Type": "application/json"}).text


@pytest.fixture
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("_beside_the_examples")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs_and_gives_what_is_shown(page, client):
    namespace, outputs = {}, []
    for language, code, shown in blocks(page):
        if language == "python":
            outputs += run_python(code, f"<{page.name}>", namespace)
        elif language == "json":
            json.loads(code)
        elif language == "sh":
            real = ""
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("cutwise "):
                    real += run_command(line)
                elif line.startswith("curl ") and shown:
                    real += run_curl(line, client)
            outputs += [(shown, real)] if shown else []
    assert [(shown, real) for shown, real in outputs if not agrees(shown, real)] == []


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("[0.60, -2.0] 'a' 3", True),
        ("[0.6007, ...] ... 3", True),
        ("[0.6008, ...] ...", False),
        ("[0.60, 2.0] 'a' 3", False),
        ("[0.60, -2.0] 'b' 3", False),
        ("[0.60, -2.0] 'a'", False),
        ("... 4", False),
    ],
)
def test_a_stale_output_is_noticed(shown, expected):
    assert agrees(shown, "[0.60071,-2.0] 'a' 3\n") == expected


@pytest.mark.usefixtures("_beside_the_examples")
def test_every_example_runs_or_is_used_by_code_that_runs():
    for script in SCRIPTS:
        runpy.run_path(f"examples/{script.name}", run_name="__main__")
    code = [code for page in PAGES for language, code, _ in blocks(page) if language in ("python", "sh")]
    code = "\n".join([*code, *map(text_of, SCRIPTS)])
    files = [path for path in ROOT.glob("examples/**/*.*") if path.suffix not in (".py", ".pyc", ".md")]
    assert files
    assert [path.name for path in files if path.name not in code] == []


def test_the_manual_shows_every_command():
    manual = "\n".join(map(text_of, PAGES))
    assert [command.name for command in all_commands() if f"cutwise {command.name}" not in manual] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    def is_there(file, anchor):
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text_of(page))
    assert [link for link in links if not is_there(*link)] == []
