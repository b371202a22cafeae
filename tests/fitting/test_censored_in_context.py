"""Censored readings by segment, and beside other features."""

from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import cutwise
from cutwise import InputError


def patients(size=300, seed=0, low=3.0, high=40.0):
    rng = np.random.default_rng(seed)
    sex, age = rng.choice(["F", "M"], size), rng.integers(30, 90, size)
    ill = (rng.random(size) < age / 150).astype(int)
    true = np.exp(rng.normal(0.8 + 1.2 * ill + 0.5 * (sex == "M"))).round(1) + 0.1
    marker = [f"<{low}" if x < low else f">{high}" if x > high else str(x) for x in true.tolist()]
    return pd.DataFrame({"sex": sex, "marker": marker, "age": age}), ill, true


@pytest.mark.parametrize("model", ["auto", "empirical", "lognormal"])
@pytest.mark.parametrize("limits", [[], [{"given_class": "0", "action": "1", "max": 0.2}]])
def test_by_segment_every_row_is_classified_as_it_was_counted(model, limits):
    rows, ill, _ = patients(low=1.5)
    criterion = {"type": "expected_utility", "limits": limits}
    terms = {"model": model, "criterion": criterion, "positive": "1", "validation": {"folds": 2}}
    fit = cutwise.fit(rows["marker"], ill, segments=rows["sex"], **terms)
    actions = fit.classifier.predict(rows["marker"], segments=rows["sex"])
    assert actions[ill == 1].mean() == pytest.approx(fit.diagnostics.sensitivity)
    assert actions[ill == 0].mean() == pytest.approx(1 - fit.diagnostics.specificity)
    assert "censored_readings" in {each.code for each in fit.warnings}


def test_a_segments_cutoff_is_that_of_its_own_rows():
    rows, ill, _ = patients()
    fit = cutwise.fit(rows["marker"], ill, segments=rows["sex"], model="empirical")
    for sex, own in rows.groupby("sex"):
        alone = cutwise.fit(own["marker"], ill[own.index], model="empirical")
        assert fit.solution.segments[sex].error_rate == pytest.approx(alone.solution.error_rate)


def test_drift_takes_a_segment_without_a_censored_reading():
    rows, ill, _ = patients()
    problem = cutwise.fit(rows["marker"], ill, segments=rows["sex"]).problem
    assert cutwise.drift(problem, ["<3", 5, 8, 9], segments=["F", "F", "M", "M"]).n == 4


def test_a_segments_family_may_not_cut_a_stretch():
    rows, ill, _ = patients(low=9)
    with pytest.raises(InputError, match="beyond a detection limit"):
        cutwise.fit(rows["marker"], ill, segments=rows["sex"], model="lognormal")


def test_logistic_regression_is_that_of_readings_held_at_their_limits():
    rows, ill, true = patients()
    fit = cutwise.fit(rows, ill, model="logistic_regression")
    held = np.c_[rows["sex"] == "M", true.clip(3, 40), rows["age"]]
    peer = LogisticRegression(C=1e12, tol=1e-10, max_iter=1000).fit(held, ill)
    assert fit.auc == pytest.approx(roc_auc_score(ill, peer.decision_function(held)))
    score = fit.problem.score
    assert (score.transforms[1].lower, score.transforms[1].upper) == (3, 40)
    assert score.formulas[0].weights[1] / score.transforms[1].scale == pytest.approx(peer.coef_[0, 1], rel=1e-4)


@pytest.mark.parametrize("model", ["auto", "logistic_regression"])
@pytest.mark.parametrize(
    ("features", "more"),
    [(["sex", "marker", "age"], None), (["marker", "age"], "segments"), (["age", "marker"], "clusters")],
)
def test_a_fitted_score_gives_every_censored_row_an_action(model, features, more):
    rows, ill, _ = patients()
    segments = {"segments": rows["sex"]} if more == "segments" else {}
    clusters = {"clusters": np.arange(len(ill)) // 2} if more == "clusters" else {}
    fit = cutwise.fit(rows[features], ill, model=model, positive="1", **segments, **clusters)
    actions = fit.classifier.predict(rows, **segments)
    assert actions[ill == 1].mean() == pytest.approx(fit.diagnostics.sensitivity)
    assert cutwise.validate(fit.problem, rows, ill, positive="1", **segments).diagnostics == fit.diagnostics
    assert cutwise.drift(fit.problem, rows, **segments).priors["1"] == pytest.approx(ill.mean(), abs=0.08)


def test_three_classes_are_decided_where_the_score_holds_the_stretch():
    rows, ill, true = patients()
    fit = cutwise.fit(rows, ill + (true > 12), model="logistic_regression")
    assert None not in list(fit.classifier.classify(rows).actions)
    assert list(fit.classifier.classify([["F", "<30", 50]]).actions) == [None]


@pytest.mark.parametrize("model", ["logistic_regression", "lda", "qda", "auto", "piecewise"])
def test_a_score_decides_a_stretch_only_if_all_of_it_has_one_action(model):
    rng = np.random.default_rng(1)
    labels = np.arange(400) % 2
    values = rng.normal(size=(400, 2)) @ [[1, 0.5], [0, 1]] * (1 + labels[:, None]) + labels[:, None] * [2, -1]
    fit = cutwise.fit(values, labels, model=model, positive="1", validation={"folds": 0})
    steps = np.concatenate([np.linspace(1e-9, 12, 120), np.geomspace(12, 1e9, 20)])
    decided = 0
    for signs, limits in product([(-1, 0), (0, 1), (1, 0), (1, -1)], rng.uniform(-6, 6, (25, 2)).tolist()):
        row = [f"{'<>'[sign > 0]}{x}" if sign else x for sign, x in zip(signs, limits, strict=True)]
        axes = [x + sign * steps if sign else [x] for sign, x in zip(signs, limits, strict=True)]
        found = set(fit.classifier.classify(np.dstack(np.meshgrid(*axes)).reshape(-1, 2)).actions)
        [action] = fit.classifier.classify([row]).actions
        decided += action is not None
        if action is not None or (0 in signs and model != "piecewise"):
            assert action == (found.pop() if len(found) == 1 else None)
    assert decided > 10


def test_an_undecided_row_of_a_score_is_validated_as_it_would_be_treated():
    means = {"a": 0, "b": 4}
    classes = [{"name": name, "distribution": {"family": "normal", "mean": means[name], "sd": 1}} for name in means]
    problem = {"features": ["x", "y"], "score": {"type": "linear", "weights": [1, 1]}, "classes": classes}
    rows, labels = [["<1", 0], ["<1", 5], [">1", 5]], ["a", "b", "b"]
    without, fallback = (cutwise.validate(problem | {"fallback_action": each}, rows, labels) for each in (None, "a"))
    assert (without.n, without.n_errors, fallback.n, fallback.n_errors) == (2, 0, 3, 1)
    assert list(cutwise.classify(problem | {"valid_range": {"lower": 0}}, rows).actions) == ["a", "b", "b"]
    with pytest.raises(InputError, match="varies within its stretch"):
        cutwise.drift(problem, rows)


def test_from_a_file_to_a_stored_rule_and_its_performance(client):
    rows, ill, _ = patients()
    file = {"file": ("lab.csv", rows.assign(ill=ill, id=rows.index).to_csv(index=False))}
    fit = client.post("/v1/fit/file", files=file, data={"label": "ill", "features": list(rows)}).json()
    own = cutwise.fit(rows, ill)
    assert fit["solution"]["thresholds"] == pytest.approx(own.solution.thresholds)
    client.put(path := "/v1/classifiers/with-limits", json=fit["problem"]).raise_for_status()
    answer = client.post(f"{path}/classify/file", files=file, data={"id": "id"})
    assert pl.read_csv(answer.content, infer_schema=False)["action"].to_list() == own.classifier.classify(rows).actions
    client.post(f"{path}/outcomes", json={"ids": list(rows.index), "labels": (1 - ill).tolist()}).raise_for_status()
    performance = client.get(f"{path}/performance").json()
    assert (performance["drift"]["n"], performance["advice"]["verdict"]) == (300, "move")
    assert (
        "enter the score at that limit"
        in client.post("/v1/report/file", files=file, data={"label": "ill", "features": list(rows)}).text
    )


def test_a_comparison_takes_grades_beside_censored_readings():
    rows, ill, _ = patients()
    answer = cutwise.compare(rows, ill, grades={"sex": ["F", "M"]})
    assert answer.markers["marker"].auc == pytest.approx(cutwise.fit(rows["marker"], ill).auc)
