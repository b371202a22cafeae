import json
import subprocess
import sys

import pytest

from cutwise.cli import main
from tests.network_files.writing import SEAL, WELL, WELL_EARNS


@pytest.mark.parametrize("equations", ["use", "ignore"])
def test_http_and_the_command_line_give_pythons_answer(client, capsys, read, equations):
    expected = read(SEAL, equations=equations)
    answer = client.post("/v1/networks/read/file", files={"file": SEAL.encode()}, data={"equations": equations}).json()
    solved = client.post("/v1/networks/solve", json=answer["network"]).json()
    assert solved["expected_utility"] == read.earns(SEAL, equations=equations)
    assert not main(["networks", "read", str(read.path), "--equations", equations, "--json"])
    assert json.loads(capsys.readouterr().out) == answer
    assert not main(["networks", "read", str(read.path), "--equations", equations])
    printed = capsys.readouterr()
    assert json.loads(printed.out) == answer["network"]
    assert printed.err.count("Warning") == len(expected.warnings)


def test_a_form_cannot_name_a_file_on_the_server(client, read):
    read(SEAL)
    assert client.post("/v1/networks/read/file", files={"file": (None, str(read.path))}).status_code == 422


@pytest.mark.parametrize("kind", WELL)
@pytest.mark.parametrize("command", ["solve", "query"])
def test_the_subcommands_take_the_files(tmp_path, capsys, kind, command):
    path = tmp_path / f"well.{kind.upper()}"
    path.write_text(WELL[kind])
    assert not main(["networks", command, str(path), "--json"])
    assert json.loads(capsys.readouterr().out)["expected_utility"] == pytest.approx(WELL_EARNS)


def test_the_parsers_wait_for_a_file():
    script = "import sys, cutwise.api.app, cutwise.library.networks; print(*sys.modules)"
    assert not {"lark", "defusedxml"} & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_a_discrete_network_needs_no_special_functions():
    nodes = [{"name": "fate", "type": "decision", "states": ["ship"]}]
    script = f"import sys, cutwise; cutwise.solve_network({nodes}); print(*sys.modules)"
    assert "scipy.special" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
