import json
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import cutwise
from cutwise.cli.terminal import print_blocks
from cutwise.fitting.comparison.delong import holm
from cutwise.views.text.comparison import describe_comparison

YOUDEN = {"type": "youden"}
QUICK = {"model": "lda", "validation": {"repeats": 1}}


def drawn(shifts, seed=0, rows=150):
    rng, labels = np.random.default_rng(seed), (np.arange(rows) % 3 == 0).astype(int)
    return rng.normal(size=(rows, len(shifts))) + rng.normal(size=(rows, 1)) / 2 + np.outer(labels, shifts), labels


def delong(first, second, labels):
    """The difference in AUC and its standard error, from every pair of a positive and a negative row."""
    gaps = np.subtract(*(np.sign(x[labels == 1, None] - x[labels == 0]) / 2 for x in (first, second)))
    return gaps.mean(), np.sqrt(sum(gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1)))


def test_pairs_follow_delongs_formula_with_ties_and_a_marker_that_falls():
    values, labels = drawn([1.5, -0.8, 0.6])
    values[:, :2] = values[:, :2].round()
    compared, upward = cutwise.compare(values, labels, **QUICK), (values * [1, -1, 1]).T
    for marker, curve, column in zip(compared.markers.values(), compared.curves.values(), upward, strict=True):
        assert marker.auc == pytest.approx(roc_auc_score(labels, column))
        assert np.trapezoid(curve.true_positive_rates, curve.false_positive_rates) == pytest.approx(
            marker.auc, abs=1e-3
        )
    assert [pair.features for pair in compared.pairs] == [["x1", "x2"], ["x1", "x3"], ["x2", "x3"]]
    for pair, columns in zip(compared.pairs, combinations(upward, 2), strict=True):
        gap, error = delong(*columns, labels)
        assert (pair.auc_difference, pair.p_value) == pytest.approx((gap, 2 * stats.norm.sf(abs(gap) / error)))
        assert pair.intervals.auc_difference.upper == pytest.approx(gap + stats.norm.ppf(0.975) * error)
        assert pair.intervals.cost_difference.lower < pair.cost_difference < pair.intervals.cost_difference.upper


def test_counts_give_the_test_of_the_rows_behind_them():
    values, labels = drawn([1.5, 0.6], rows=60)
    counts = np.arange(60) % 4
    gap, error = delong(*values.repeat(counts, axis=0).T, labels.repeat(counts))
    pair = cutwise.compare(values, labels, weights=counts, **QUICK).pairs[0]
    assert pair.p_value == pytest.approx(2 * stats.norm.sf(abs(gap) / error))


def test_holms_adjustment():
    assert holm([0.03, 0.01, None, 0.035]) == pytest.approx([0.09, 0.04, None, 0.09])


def test_a_marker_and_its_copy_meet_the_same_folds():
    values, labels = drawn([1])
    compared = cutwise.compare(np.hstack([values, 2 * values]), labels, model="empirical")
    first, second = compared.markers.values()
    assert first.validation.confusion_counts == second.validation.confusion_counts
    pair = compared.pairs[0]
    assert (pair.auc_difference, pair.p_value, pair.cost_difference) == (0, 1, 0)
    assert pair.intervals.cost_difference.upper < 0.04
    assert first.solution == cutwise.fit(values[:, 0], labels, model="empirical").solution


def test_a_row_that_lacks_one_marker_is_left_out_for_all():
    values, labels = drawn([1.5, 0.6])
    whole = cutwise.compare(values[20:], labels[20:], **QUICK)
    values[:10, 0], values[10:20, 1] = np.nan, 99
    gapped = cutwise.compare(values, labels, valid_range={"upper": 50}, **QUICK)
    assert (gapped.dropped, gapped.warnings[0].code, gapped.pairs) == (20, "rows_dropped", whole.pairs)
    assert gapped.markers["x2"].solution.thresholds == whole.markers["x2"].solution.thresholds


def test_the_markers_that_cost_rows_are_named():
    values, labels = drawn([1.5, 0.6, 0])
    values[:4, 0], values[:30, 2] = np.nan, np.nan
    assert cutwise.compare(values, labels, **QUICK).warnings[0].detail.endswith("lack: 'x3' (30), 'x1' (4).")
    for lacking in labels == 1, labels >= 0, (labels == 1) & (np.arange(150) != 147):
        values[:, 2] = np.where(lacking, np.nan, 1)
        with pytest.raises(cutwise.InputError, match=rf"lack: 'x3' \({lacking.sum()}\)"):
            cutwise.compare(values, labels, **QUICK)


@pytest.mark.parametrize(
    ("criterion", "best"),
    [
        ({"type": "neyman_pearson", "class": "0", "max_error": 0.02}, "specific"),
        ({"type": "precision", "positive": "1", "min_precision": 0.97}, "specific"),
        ({"type": "neyman_pearson", "class": "1", "max_error": 0.02}, "sensitive"),
        ({"type": "rule_in_out", "positive": "1", "min_sensitivity": 0.97, "min_specificity": 0.97}, "sensitive"),
        ({"type": "minimax"}, "sensitive"),
        ({"type": "mcc"}, "sensitive"),
        (YOUDEN, "sensitive"),
    ],
)
def test_the_criterion_picks_the_best(criterion, best):
    """One marker is far out in half of the positives, and the other in four fifths of the negatives."""
    rng, labels = np.random.default_rng(0), np.arange(1200) % 2
    values = rng.normal(size=(1200, 2))
    values[:, 0] += 9 * labels * (rng.random(1200) < 0.5)
    values[:, 1] -= 9 * (1 - labels) * (rng.random(1200) < 0.8)
    compared = cutwise.compare(values, labels, features=["specific", "sensitive"], criterion=criterion, model="lda")
    assert compared.best == best


def test_two_independent_markers_beat_the_best_of_them():
    labels = np.arange(4000) % 2
    values = np.random.default_rng(0).normal(size=(4000, 2)) + np.outer(labels, [-1.2, 1])
    combined = cutwise.compare(values, labels).combined
    both, best = stats.norm.cdf(np.array([np.hypot(1.2, 1), 1.2]) / 2**0.5)
    assert (combined.against, combined.auc) == ("x1", pytest.approx(both, abs=0.015))
    assert combined.auc_difference == pytest.approx(both - best, abs=0.015)
    assert combined.p_value < 1e-6
    assert combined.intervals.cost_difference.upper < 0


def test_the_best_of_many_noise_columns_does_not_look_significant():
    for seed in range(2):
        compared = cutwise.compare(*drawn([0] * 50, seed), criterion=YOUDEN, **QUICK)
        assert compared.p_value == compared.markers[compared.best].validation.p_value > 0.05
        assert "test_set_too_small" in [each.code for each in compared.warnings]


def test_the_best_of_many_noise_columns_does_not_seem_to_beat_their_combination():
    combined = cutwise.compare(*drawn([0] * 50, 7), criterion=YOUDEN, **QUICK).combined
    bounds, error = combined.intervals.auc_difference, combined.auc_difference / stats.norm.ppf(combined.p_value / 100)
    assert combined.auc_difference / error < stats.norm.ppf(0.025), "the plain test would call it significant"
    assert combined.p_value > 0.05
    assert bounds.upper == pytest.approx(combined.auc_difference + stats.norm.isf(0.025 / 50) * error)
    assert combined.intervals.cost_difference.lower < 0


def test_a_marker_without_a_rule_drops_out_and_the_rest_go_on(capsys):
    values, labels = drawn([1, 2, 0])
    values[:, 0], values[:, 2] = np.exp(values[:, 0]), 1
    compared = cutwise.compare(values, labels, model="lognormal", validation={"holdout": 0.3})
    assert (compared.best, compared.markers["x2"].solution, compared.pairs[0].cost_difference) == ("x1", None, None)
    print_blocks(describe_comparison(compared))
    assert "'x2' is out of the running" in capsys.readouterr().out


def test_three_classes_are_compared_by_cost():
    labels = np.arange(150) % 3
    compared = cutwise.compare(
        np.random.default_rng(0).normal(size=(150, 2)) + np.outer(labels, [0, 4]), labels, **QUICK
    )
    assert (compared.best, compared.curves, compared.pairs[0].p_value, compared.combined.auc) == ("x2", *[None] * 3)
    assert compared.pairs[0].intervals.cost_difference.lower > 0.4


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"stakes": [1] * 150}, "/stakes: A comparison does not take stakes"),
        ({"segments": ["a"] * 150}, "/segments: A comparison does not take segments"),
        ({"bootstrap": 100}, "does not take bootstrap"),
        ({"features": ["a"]}, "2 to 200 features"),
        ({"validation": {"folds": 0}}, "unseen rows"),
        ({"criterion": {"type": "fixed", "thresholds": [], "actions": ["0"]}}, "cutoffs of its own"),
        ({"criterion": {"type": "neyman_pearson", "class": "1", "max_error": 0.001}}, "cannot guarantee"),
        ({"weights": [1] + [0, 1, 0] * 49 + [1, 1]}, "only one row"),
    ],
)
def test_what_a_comparison_cannot_honour_is_refused_by_name(fields, words):
    with pytest.raises(cutwise.InputError, match=words):
        cutwise.compare(*drawn([1, 1]), **fields)


def test_json_and_a_file_give_the_same_answer_over_http(client):
    values, labels = drawn([1.5, 0.6])
    body = {"values": values.tolist(), "labels": labels.tolist(), "features": ["a", "b"], "criterion": YOUDEN}
    answer = client.post("/v1/compare", json=body | {"validation": {"folds": 2, "repeats": 1}}).json()
    text = "a,b,y\n" + "\n".join(f"{a},{b},{y}" for (a, b), y in zip(values, labels, strict=True))
    form, files = {"label": "y", "features": ["a", "b"], "criterion": json.dumps(YOUDEN)}, {"file": ("rows.csv", text)}
    form["validation"] = '{"folds": 2, "repeats": 1}'
    from_file = client.post("/v1/compare/file", data=form, files=files).json()
    assert (from_file["markers"], from_file["pairs"]) == (answer["markers"], answer["pairs"])
    assert from_file["combined"]["solution"]["thresholds"] == pytest.approx(
        answer["combined"]["solution"]["thresholds"]
    )
    assert answer["best"] == "a"
    assert client.post("/v1/charts/roc_curves", json={"curves": answer["curves"]}).is_success
    for name in "stake", "segment":
        refused = client.post("/v1/compare/file", data=form | {name: "a"}, files=files)
        assert (refused.status_code, f"does not take {name}" in refused.text) == (422, True)
