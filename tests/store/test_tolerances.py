"""A tolerance is stored with its request, and decides as its problem does."""

import numpy as np
import pytest

from cutwise.trades.tolerance import SHAFTS
from tests.problems import refusal

READINGS = {**SHAFTS, "process": None, "readings": np.random.default_rng(0).normal(25, 0.008, 200).tolist()}


@pytest.mark.parametrize(("kind", "asked"), [(0, SHAFTS), (1, {**SHAFTS, "retest_cost": 0.1}), (2, READINGS)])
def test_a_tolerance_stays_with_its_version(client, kind, asked):
    path = f"/v1/classifiers/tolerance-{kind}"
    problem = client.post("/v1/tolerance", json=asked).json()["problem"]
    bare = client.put(path, json=problem).json()
    assert "tolerance" not in bare

    stored = client.put(path, json=asked).json()
    assert (stored["version"], stored["problem"], stored["solution"]) == (2, bare["problem"], bare["solution"])
    assert stored["tolerance"]["specification"] == SHAFTS["specification"]
    assert not stored["tolerance"].get("readings")
    assert client.post("/v1/tolerance", json=stored["tolerance"]).json()["problem"] == problem
    assert client.put(path, json=stored["tolerance"]).status_code == 200

    assert client.post(f"{path}/rollback", json={"version": 2}).json()["tolerance"] == stored["tolerance"]
    assert client.get(path).json()["tolerance"] == stored["tolerance"]


def test_a_refusal_points_into_the_tolerance(client):
    refused = refusal(client.put("/v1/classifiers/no-gauge", json={**SHAFTS, "noise_sd": -1}), 422)
    assert [fault["pointer"] for fault in refused["errors"]] == ["/noise_sd"]
