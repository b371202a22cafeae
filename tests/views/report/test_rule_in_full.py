"""A report states its rule so fully that a reader can apply it."""

import re

import numpy as np
import pytest

import cutwise
from cutwise.views.text.score import score_tables

TRANSFORMS = [{"lower": 0.5, "upper": 9, "log_origin": -1, "center": 1, "scale": 0.7}, {"center": -3, "scale": 2}]


@pytest.mark.parametrize("matrix", [None, [[0.3, -0.2], [0.5, -0.4]]])
def test_the_tables_of_a_transformed_score_give_that_score(matrix):
    score = {
        "type": "discriminants",
        "transforms": TRANSFORMS,
        "formulas": [{"weights": [2, -1], "offset": 0.5, "matrix": matrix}],
    }
    classes = [{"name": name, "distribution": {"family": "normal", "mean": len(name), "sd": 1}} for name in ("a", "bb")]
    rule = cutwise.Classifier({"features": ["x", "y"], "score": score, "classes": classes})
    rows = np.random.default_rng(0).uniform(0, 12, (30, 2))
    ends, weights = score_tables(rule.solution.score, ["x", "y"])
    [(_, lowest, highest)] = ends.rows
    names = {"x": rows[:, 0].clip(float(lowest), float(highest)), "y": rows[:, 1], "ln": np.log, "offset": 1}
    assert sum(eval(term, names) * float(weight) for term, weight in weights.rows) == pytest.approx(rule.scores(rows))


@pytest.mark.parametrize("specification", [{"lower": -2, "upper": 2}, {"upper": 2}])
def test_a_retest_is_drawn_on_the_first_reading(specification):
    request = {"process": {"family": "normal", "mean": 0, "sd": 1}, "specification": specification, "noise_sd": 0.3}
    [figure] = re.findall("<svg.*?</svg>", cutwise.report(request | {"retest_cost": 0.02}), re.DOTALL)
    assert all(word in figure for word in ("first reading", "accept", "retest", "reject"))
