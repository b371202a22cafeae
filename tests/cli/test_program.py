"""What all subcommands share: help, reading a request, refusals and the terminal."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cutwise.cli import main
from cutwise.cli.program import all_commands

CUTWISE = [sys.executable, "-m", "cutwise"]


def test_help_loads_no_library():
    script = "import sys; from cutwise.cli import main; main(['--help']); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "solve" in printed
    assert not {"numpy", "pydantic", "rich", "polars", "sqlalchemy", "starlette"} & set(printed.split())


@pytest.mark.parametrize("command", all_commands(), ids=lambda command: command.name)
def test_each_command_describes_itself(command, run, capsys):
    assert command.summary.endswith(".")
    assert command.summary in run().out
    with pytest.raises(SystemExit, match="0"):
        main([*command.name.split(), "--help"])
    assert f"usage: cutwise {command.name}" in capsys.readouterr().out


@pytest.mark.parametrize(("words", "meant"), [(["slove"], "solve"), (["networks", "slove"], "networks solve")])
def test_a_misspelt_command_gets_the_nearest(run, words, meant):
    assert f"Did you mean '{meant}'?" in run(*words, "problem.json").refusal


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_windows_saves_them(run, problem, encoding):
    problem["classes"][0]["name"] = "größe"
    Path("saved.json").write_text(json.dumps(problem, ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert run("solve", "saved.json", "--json").json["classes"] == ["größe", "high"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not JSON"),
        (b'{"classes": [1,]}', "line 1 column 16"),
        (b'{"abstain_cost": NaN}', "is not JSON"),
        (b"[" * 100_000, "is not JSON"),
        (b"[1]", "Give one JSON object"),
        ('{"größe": 1}'.encode("cp1252"), "Save it as JSON in UTF-8"),
    ],
    ids=["empty", "comma", "nan", "deep", "list", "cp1252"],
)
def test_a_file_that_is_no_json_object(run, content, message):
    Path("saved.json").write_bytes(content)
    assert message in run("solve", "saved.json").refusal


@pytest.mark.parametrize("name", ["absent.json", "."])
def test_a_file_that_cannot_be_read(run, name):
    assert run("solve", name).refusal.startswith(f"cutwise: {name}: ")


def test_a_refusal_points_into_the_file_as_it_was_written(run, problem):
    problem["classes"][1]["distribution"]["sd"] = -1
    assert run("export", problem).refusal.startswith("cutwise: /classes/1/distribution/sd: ")
    assert run("export", {"problem": problem}).refusal.startswith("cutwise: /problem/classes/1/distribution/sd: ")


def test_a_saved_answer_stands_for_its_problem(run, problem):
    saved = {"name": "line-1", "version": 3, "problem": problem, "solution": {}}
    assert run("classify", saved, "1.5", "--json").json["actions"] == ["high"]


def test_names_stay_text(run, problem):
    problem["classes"][0]["name"] = "[/bold]:smile:\x1b[2J\n\u202e"
    for outcome in (run("solve", problem), run("classify", problem, "0"), run("solve", {"\x1b[2J": 1})):
        printed = outcome.out + outcome.err
        assert r"\x1b[2J" in printed
        assert not {"\x1b", "\u202e"} & set(printed)
    assert r"[/bold]:smile:\x1b[2J\n\u202e" in run("solve", problem).out


def test_standard_input_and_a_terminal_without_unicode(problem):
    problem["classes"][0]["name"] = "低"
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output([*CUTWISE, "solve", "-"], input=json.dumps(problem).encode(), env=ascii_only)
    assert rb"\u4f4e" in printed


def test_a_closed_pipe_is_no_error_to_report(problem):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*CUTWISE, "solve", "-"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(json.dumps(problem).encode())
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_what_a_library_prints_from_c_stays_out_of_the_answer():
    script = (
        "import ctypes, sys; from cutwise.cli import main; sys.argv = ['cutwise', 'solve', sys.argv[1], '--json']; "
        "main(); ctypes.CDLL(None).puts(b'debugging')"
    )
    example = Path(__file__).parents[2] / "examples" / "three-events.json"
    run = subprocess.run([sys.executable, "-c", script, example], capture_output=True, text=True, check=True)
    assert (len(json.loads(run.stdout)["thresholds"]), run.stderr) == (4, "debugging\n")


def test_solve_takes_the_same_files_with_and_without_json(run, problem):
    assert run("solve", {"problem": problem}).refusal == run("solve", {"problem": problem}, "--json").refusal


def test_a_word_that_starts_as_a_negative_number_is_a_value_as_typed(run, problem):
    assert run("query", problem, "--edges", "-1e3", "-.5", "2", "--json").json["histogram"]["edges"] == [-1000, -0.5, 2]
    Path("-1st.csv").write_text("x,state\n" + "".join(f"{x},{'-1a' if x < 5 else '+1a'}\n" for x in range(10)))
    assert run("fit", "-1st.csv", "--label", "state", "--positive", "-1a", "--json").json["positive"] == "-1a"
