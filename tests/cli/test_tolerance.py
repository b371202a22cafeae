"""`cutwise tolerance`, whose request may come as a file, as arguments, or as both."""

import json
from pathlib import Path

import numpy as np
import pytest

import cutwise

READINGS = np.random.default_rng(0).normal(-0.002, 0.008, 200).round(4)
TERMS = {"specification": {"lower": -0.02, "upper": None}, "noise_sd": 0.002, "costs": [[0, 1], [20, 0]]}
FLAGS = "--specification", "-2e-2", "none", "--noise-sd", "0.002", "--costs", "[[0, 1], [20, 0]]"


@pytest.mark.parametrize(
    "words",
    [("line.csv", *FLAGS), ("line.log", "--feature", "offset", "--terms", "terms.txt"), ("terms.txt", "line.log")],
)
def test_readings_and_terms_in_any_of_their_places(run, words):
    for name in "line.csv", "line.log":
        Path(name).write_text("offset\n" + "\n".join(map(str, READINGS)))
    Path("terms.txt").write_text(json.dumps(TERMS))
    answer = run("tolerance", *words, "--json").json
    assert answer["acceptance"] == cutwise.tolerance(readings=READINGS, **TERMS).acceptance.model_dump()


def test_a_table_alone_is_asked_for_its_specification(run):
    Path("line.csv").write_text("offset\n1\n2\n")
    assert "'specification' is missing" in run("tolerance", "line.csv").refusal
