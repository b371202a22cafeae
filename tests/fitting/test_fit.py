import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import cutwise
from cutwise import InputError
from cutwise.contract.writing import to_json

RNG = np.random.default_rng(0)
LABELS = (RNG.random(300) < 0.35).astype(int)
VALUES = (RNG.normal(size=300) + 1.3 * LABELS).round(1) + 0.0


def codes(answer):
    return [warning.code for warning in answer.warnings]


@pytest.mark.parametrize("model", ["empirical", "auto", "normal", "kde", "histogram"])
def test_counts_as_weights_give_the_answer_of_the_rows_behind_them(model):
    cells, counts = np.unique([VALUES, LABELS], axis=1, return_counts=True)
    options = {"model": model, "bootstrap": 40, "positive": "1"}
    assert to_json(cutwise.fit(*cells, weights=counts, **options)) == to_json(cutwise.fit(VALUES, LABELS, **options))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_data_frame_columns_are_taken(frame):
    table = frame({"x": VALUES, "y": np.array(["0", "1"])[LABELS]})
    assert to_json(cutwise.fit(table["x"], table["y"])) == to_json(cutwise.fit(VALUES.tolist(), LABELS.tolist()))


def test_the_callers_arrays_are_left_alone():
    values = VALUES.copy()
    cutwise.fit(values, LABELS)
    assert (values == VALUES).all()


@pytest.mark.parametrize("labels", [LABELS, 1 - LABELS])
def test_auc_and_delongs_interval(labels):
    wins = (np.sign(VALUES[LABELS == 1][:, None] - VALUES[LABELS == 0]) + 1) / 2
    error = np.sqrt(sum(side.var(ddof=1) / len(side) for side in (wins.mean(axis=0), wins.mean(axis=1))))
    answer = cutwise.fit(VALUES, labels, level=0.9)
    assert answer.auc == pytest.approx(roc_auc_score(LABELS, VALUES))
    bounds = answer.intervals.auc
    assert (bounds.lower, bounds.upper) == pytest.approx(stats.norm(wins.mean(), error).interval(0.9))


def test_the_later_class_in_a_stated_order_is_positive():
    assert cutwise.fit(VALUES, LABELS, order=["1", "0"]).auc == pytest.approx(1 - roc_auc_score(LABELS, VALUES))


def test_diagnostics_follow_the_priors():
    answer = cutwise.fit(
        VALUES, LABELS, model="empirical", positive="1", priors={"0": 98, "1": 2}, criterion={"type": "youden"}
    )
    flagged = answer.solution.thresholds[0] <= VALUES
    hit, alarm = flagged[LABELS == 1].mean(), flagged[LABELS == 0].mean()
    assert answer.diagnostics.model_dump() == pytest.approx(
        {
            "sensitivity": hit,
            "specificity": 1 - alarm,
            "ppv": 2 * hit / (2 * hit + 98 * alarm),
            "npv": 98 * (1 - alarm) / (98 * (1 - alarm) + 2 * (1 - hit)),
            "positive_likelihood_ratio": hit / alarm,
            "negative_likelihood_ratio": (1 - hit) / (1 - alarm),
        }
    )
    for name in answer.diagnostics.model_dump():
        bounds = getattr(answer.intervals.diagnostics, name)
        assert bounds.lower < getattr(answer.diagnostics, name) < bounds.upper
    assert "priors_from_sample" not in codes(answer)


def test_unusable_rows_are_counted():
    answer = cutwise.fit(
        [1, 2, None, 4, 5, -999, 6, 7, 8],
        ["a", "a", "a", None, "b", "b", "b", "b", "c"],
        weights=[1, 1, 1, 1, 2, 1, 1, None, 0],
        valid_range={"lower": 0},
    )
    assert (answer.counts, answer.dropped) == ({"a": 2, "b": 3}, 4)
    assert codes(answer)[:2] == ["rows_dropped", "priors_from_sample"]


def test_what_one_row_cannot_support_is_null():
    answer = cutwise.fit([1, 2, 3, 4], [0, 0, 0, 1], bootstrap=50)
    assert answer.solution.thresholds == [3.5]
    assert answer.validation is answer.intervals.auc is answer.intervals.thresholds is None


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"labels": ["a"] * 4}, "/labels: Every usable row has the label 'a'"),
        ({"labels": ["a", "b"]}, "/labels: There are 4 values but 2 labels"),
        ({"values": [], "labels": []}, "/labels: No row is usable"),
        ({"values": [1, "two", 3, 4]}, "/values/1: "),
        ({"values": [1, 2, 3, 1e200]}, "/values: The value 1e\\+200"),
        ({"weights": [1, -1, 1, 1]}, "/weights/1: "),
        ({"weights": [1e308] * 4}, "/weights: "),
        ({"classes": ["a", "c"]}, "/labels/2: Unknown class 'b'"),
        ({"classes": ["a", "b", "c"]}, "/classes/2: No usable row"),
        ({"costs": [[0, 1], [2, 0]]}, "/classes: An array of payoffs"),
        ({"costs": {"a": {"b": 1}, "bb": {"a": 1}}}, "/costs/bb: Unknown class 'bb'. Did you mean 'b'"),
        ({"priors": {"a": 1}}, "/priors: 'b' has no prior"),
        ({"priors": {"a": 0.5, "b": 0.1}}, "/priors: The priors add up to 0.6"),
        ({"positive": "c"}, "/positive: Unknown class"),
        ({"model": "nromal"}, "/model: .*Did you mean 'normal'"),
        ({"bins": 4}, "/bins: The model 'auto' has no bins"),
        ({"values": [[1, 2]] * 4, "model": "kde"}, "/model: 'kde' takes one feature"),
        ({"bootstrap": 10_001}, "/bootstrap: .*CUTWISE_MAX_RESAMPLES"),
        ({"validation": {"folds": 1}}, "/validation/folds: "),
        ({"validation": {"folds": 2, "holdout": 0.5}}, "/validation/holdout: "),
    ],
)
def test_bad_input_is_refused_by_its_place(fields, message):
    with pytest.raises(InputError, match=f"^{message}"):
        cutwise.fit({"values": [1, 2, 3, 4], "labels": ["a", "a", "b", "b"]} | fields)


def test_a_fitted_rule_is_stored_validated_and_watched_over_http(client):
    rows = {"values": VALUES.tolist(), "labels": LABELS.tolist()}
    fitted = client.post("/v1/fit", json=rows | {"model": "empirical"}).json()
    assert client.put("/v1/classifiers/marker", json=fitted["problem"]).status_code == 201
    tested = client.post("/v1/classifiers/marker/validate", json=rows).json()
    assert (tested["version"], tested["error_rate"]) == (1, pytest.approx(fitted["solution"]["error_rate"]))
    today = client.post("/v1/classifiers/marker/drift", json={"observations": rows["values"]}).json()
    assert (today["version"], today["priors"]["1"]) == (1, pytest.approx(LABELS.mean()))


def test_nan_is_no_label_in_json(client):
    text = '{"values": [1, 2, 3], "labels": [0, 1, NaN]}'
    refusal = client.post("/v1/fit", content=text, headers={"content-type": "application/json"})
    assert refusal.status_code in (400, 422)


def test_a_lone_feature_that_is_constant_is_named():
    answer = cutwise.fit([[3]] * 6, list("aaaabb"), features=["width"], bootstrap=40)
    assert (answer.warnings[0].code, answer.solution.thresholds) == ("constant_feature", [])
    assert "'width'" in answer.warnings[0].detail
    assert (answer.intervals.error_areas["a"].lower, answer.intervals.error_areas["b"].upper) == (0, 1)


def test_short_thresholds_leave_every_row_on_its_side():
    labels = np.repeat([0, 1], 3000)
    values = np.random.default_rng(0).normal(1000 + labels)
    fit = cutwise.fit(values, labels, model="normal")
    [exact], [short] = fit.solution.thresholds, fit.short_thresholds
    assert len(repr(short)) < 11 < len(repr(exact))
    assert np.array_equal(values < short, values < exact)
