"""What an earlier release stored must open and decide as it did. Never rewrite these files: add one per format."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from cutwise.api.app import create_app
from cutwise.api.settings import Settings
from cutwise.store.rules import FORMAT
from tests.problems import refusal

FOLDER = Path(__file__).with_name("formats")


def opened(folder, number, change=""):
    copy = shutil.copy(FOLDER / f"{number}.sqlite", folder)
    with closing(sqlite3.connect(copy)) as connection:
        connection.executescript(change)
    return TestClient(create_app(Settings(database_url=f"sqlite:///{copy}")), base_url="http://127.0.0.1")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_format_classifies_as_it_did(tmp_path, number):
    calls = json.loads((FOLDER / f"{number}.json").read_text())
    with opened(tmp_path, number) as api:
        assert {item["name"] for item in api.get("/v1/classifiers").json()["items"]} == calls.keys()
        for name, call in calls.items():
            answer = api.post(f"/v1/classifiers/{name}/classify", json={"observations": call["observations"]}).json()
            assert answer.get("actions") == call["actions"], (name, answer)
            if "first_posterior" in call:
                first = next(iter(answer["posteriors"].values()))
                assert first == pytest.approx(call["first_posterior"], abs=1e-9), name


def test_the_stored_rule_decides_and_is_not_solved_again(tmp_path):
    moved = "UPDATE cutwise_versions SET solution = replace(solution, '3.418', '4.418') WHERE name = 'three-events'"
    with opened(tmp_path, 1, moved) as api:
        assert api.post("/v1/classifiers/three-events/classify", json={"observations": [4]}).json()["actions"] == ["e1"]


def test_a_stored_rule_outlives_the_checks_that_let_it_in(tmp_path):
    """Release 0.1.0 took priors of 0.97 and 3 and weights of 0.95 and 5, and gave these answers."""
    stored = json.loads((FOLDER / "1-mixed-units.json").read_text())
    fields = ", ".join(f"{name} = '{json.dumps(value)}'" for name, value in stored.items())
    readings = [0, 1.3, 1.4, 3]
    calls = {
        "classify": {"observations": readings},
        "query": {},
        "export": {"dialect": "sqlite", "features": ["x"]},
        "validate": {"values": readings, "labels": list("abab")},
        "drift": {"observations": readings * 20},
    }
    with opened(tmp_path, 1, f"UPDATE cutwise_versions SET {fields} WHERE name = 'three-events'") as api:
        refusal(api.post("/v1/solve", json=stored["problem"]), 422)
        answers = {job: api.post(f"/v1/classifiers/three-events/{job}", json=body) for job, body in calls.items()}
        assert api.get("/v1/classifiers/three-events").json()["problem"] == stored["problem"]
    assert {job: answer.text for job, answer in answers.items() if answer.status_code != 200} == {}
    assert answers["classify"].json()["actions"] == list("aabb")
    assert answers["classify"].json()["posteriors"]["a"] == pytest.approx([0.9511764, 0.5446057, 0.4928468, 0.03600081])


def test_a_later_format_is_not_guessed_at(tmp_path):
    with opened(tmp_path, 1, f"UPDATE cutwise_versions SET format = {FORMAT + 1}") as api:
        response = api.post("/v1/classifiers/three-events/classify", json={"observations": [4]})
        assert "newer release" in refusal(response, 503)["detail"]
