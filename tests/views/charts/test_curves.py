import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import roc_auc_score

import cutwise
from tests.views.charts.subjects import TRIAL, TWO, TWO_THRESHOLD, curves, normal, problem, round_normals, sample


def test_posteriors_follow_bayes():
    b = curves(cutwise.chart("posteriors", TWO), "posteriors")["b"]
    assert b["posterior"] == pytest.approx(1 / (1 + 4 * np.exp(2 - 2 * b["x"])))


def test_posteriors_of_counts_hold_between_whole_numbers():
    counts = problem({"family": "poisson", "mean": 1}, {"family": "poisson", "mean": 3})
    b = curves(cutwise.chart("posteriors", counts), "posteriors")["b"]
    assert b["posterior"] == pytest.approx(1 / (1 + np.exp(2) / 3 ** np.floor(b["x"] + 0.5)))


def test_posteriors_have_a_gap_where_no_class_can_be():
    apart = problem({"family": "uniform", "lower": 0, "upper": 1}, {"family": "uniform", "lower": 2, "upper": 3})
    a = curves(cutwise.chart("posteriors", apart), "posteriors")["a"]
    assert np.isnan(a["posterior"][(a["x"] > 1.01) & (a["x"] < 1.99)]).all()
    assert (a["posterior"][(a["x"] > 0) & (a["x"] < 1)] == 1).all()


def test_utility_is_that_of_each_cutoff_and_peaks_at_the_threshold():
    curve = curves(cutwise.chart("utility", TWO), "utility")["Moving a threshold"]
    x, y = curve["x"], curve["utility"]
    unclipped = y > np.nanmin(y)
    assert y[unclipped] == pytest.approx((-0.8 * stats.norm.sf(x) - 2 * stats.norm.cdf(x, 2))[unclipped])
    assert x[np.nanargmax(y)] == pytest.approx(TWO_THRESHOLD)


def test_one_threshold_moves_while_the_other_stays():
    curve = curves(cutwise.chart("utility", problem(normal(0), normal(2), normal(4))), "utility")["Moving threshold 2"]
    errors = 2 * stats.norm.sf(1) + stats.norm.sf(curve["x"], 2) + stats.norm.cdf(curve["x"], 4)
    assert curve["utility"] == pytest.approx(-errors / 3)
    assert curve["x"].min() > 1


def test_utility_without_a_threshold_shows_why_there_is_none():
    alike = problem(normal(0), normal(0), priors=[0.9, 0.1])
    curve = curves(cutwise.chart("utility", alike), "utility")["Moving a threshold"]
    assert curve["utility"] == pytest.approx(-0.9 * stats.norm.sf(curve["x"]) - 0.1 * stats.norm.cdf(curve["x"]))


@pytest.mark.parametrize("positive", ["a", "b"])
def test_roc_of_two_normals_and_the_rules_place_on_it(positive):
    spec = cutwise.chart("roc", TWO, positive=positive)
    curve, (dot,) = curves(spec, "roc")[positive], spec["datasets"]["rule"]
    assert curve["tpr"] == pytest.approx(stats.norm.cdf(stats.norm.ppf(curve["fpr"]) + 2), abs=1e-6)
    assert dot["y"] == pytest.approx(stats.norm.cdf(stats.norm.ppf(dot["x"]) + 2))
    assert dot["y"] == pytest.approx(stats.norm.cdf(TWO_THRESHOLD if positive == "a" else 2 - TWO_THRESHOLD))
    assert f"{stats.norm.cdf(np.sqrt(2)):.3f}" in spec["description"]


@pytest.mark.parametrize("rows", [30, 20_000])
def test_roc_of_samples_with_ties_has_scikit_learns_area(rows):
    random = np.random.default_rng(rows)
    low, high = random.normal(0, 1, rows).round(1), random.normal(1, 1, rows).round(1)
    curve = curves(cutwise.chart("roc", problem(sample(low), sample(high))), "roc")["b"]
    expected = roc_auc_score([0] * rows + [1] * rows, [*low, *high])
    assert np.trapezoid(curve["tpr"], curve["fpr"]) == pytest.approx(expected, abs=1e-5)


def test_roc_of_a_two_sided_rule_moves_both_sides():
    curve = curves(cutwise.chart("roc", problem(normal(0), normal(0, 3))), "roc")["b"]
    assert curve["tpr"] == pytest.approx(2 * stats.norm.sf(stats.norm.isf(curve["fpr"] / 2) / 3), abs=0.03)


def test_roc_shows_each_of_three_classes():
    assert list(curves(cutwise.chart("roc", problem(normal(0), normal(2), normal(4))), "roc")) == ["a", "b", "c"]


def test_net_benefit_follows_its_formula():
    drawn = curves(cutwise.chart("decision_curve", TWO), "net_benefit")
    risk = drawn["Act on all"]["risk"][1:40]
    odds = risk / (1 - risk)

    def benefit(cutoff):
        return 0.2 * stats.norm.sf(cutoff, 2) - 0.8 * stats.norm.sf(cutoff) * odds

    best = benefit(1 + np.log(4 * odds) / 2)
    assert drawn["Best cutoff for each risk"]["net_benefit"][1:40] == pytest.approx(best, abs=1e-5)
    assert drawn["This rule"]["net_benefit"][1:40] == pytest.approx(benefit(TWO_THRESHOLD))
    assert drawn["Act on all"]["net_benefit"][1:40] == pytest.approx(benefit(-np.inf))


@pytest.mark.parametrize(("names", "detected"), [(["ill", "well"], "ill"), (["No", "Yes"], "Yes"), (["0", "1"], "1")])
@pytest.mark.parametrize("kind", ["roc", "decision_curve"])
def test_the_class_to_detect_is_the_affirmative_or_else_the_rarer(names, detected, kind):
    classes = [
        each | {"name": name, "prior": prior} for each, name, prior in zip(TWO["classes"], names, [1, 4], strict=True)
    ]
    assert cutwise.chart(kind, {"classes": classes}) == cutwise.chart(kind, {"classes": classes}, positive=detected)


def _predictions(shift):
    """Risks to two places, so that many equal a threshold, with their log odds shifted; and the outcomes."""
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-0.7, 1.6, 2000)
    return special.expit(log_odds + shift).round(2), rng.random(2000) < special.expit(log_odds)


def _decision_curve(readings, outcomes, model, series="Act on the predicted risk", **settings):
    problem = cutwise.fit(readings, outcomes.astype(int), model=model, validation={"folds": 0}).problem
    curve = curves(cutwise.chart("decision_curve", problem, positive="1", **settings), "net_benefit")[series]
    return curve["risk"][10:70], curve["net_benefit"][10:70]


@pytest.mark.parametrize(("model", "tolerance"), [("empirical", 1e-9), ("auto", 0.01), ("kde", 0.02)])
@pytest.mark.parametrize("shift", [0, -1.5, 1])
@pytest.mark.parametrize("is_complement", [False, True])
def test_probabilities_get_the_published_decision_curve(model, tolerance, shift, is_complement):
    risks, ill = _predictions(shift)
    thresholds, drawn = _decision_curve((1 - risks).round(2) if is_complement else risks, ill, model)
    counted = [np.mean((risks >= t) * np.where(ill, 1, -t / (1 - t))) for t in thresholds]
    assert drawn == pytest.approx(counted, abs=tolerance * (3 if model == "kde" and shift < 0 else 1))


def test_poor_calibration_lowers_the_decision_curve_unless_it_is_set_aside():
    good, poor = (_decision_curve(*_predictions(shift), "auto")[1] for shift in (0, -1.5))
    assert (good > poor).all()
    assert (good - poor).mean() > 0.05
    recalibrated = _decision_curve(*_predictions(-1.5), "auto", "Best cutoff for each risk", probabilities=False)[1]
    assert recalibrated == pytest.approx(good, abs=0.01)


def test_log_odds_and_percentages_are_not_taken_for_probabilities():
    risks, ill = _predictions(0)
    for readings in np.column_stack([1 - risks, risks]), 100 * risks:
        with pytest.raises(cutwise.InputError, match="/probabilities"):
            _decision_curve(readings, ill, "auto", probabilities=True)


def test_sensitivity_shows_each_prior_and_error_cost_once():
    spec = cutwise.chart("sensitivity", TWO)
    titles = [panel["layer"][1]["encoding"]["x"]["axis"]["title"] for panel in spec["concat"]]
    assert sorted(titles) == ["Cost of a → b", "Cost of b → a", "Prior of b"]
    rows = spec["datasets"][f"sweep_{titles.index('Cost of b → a')}"]
    costs = np.array([row["value"] for row in rows])
    assert [row["threshold"] for row in rows] == pytest.approx(1 + np.log(4 / costs) / 2)


def test_sensitivity_marks_each_present_value():
    spec = cutwise.chart("sensitivity", TWO)
    marked = [spec["datasets"][f"present_{at}"][0]["value"] for at in range(len(spec["concat"]))]
    assert sorted(marked) == pytest.approx([0.2, 1, 10])


def test_a_chart_that_needs_an_axis_points_to_the_boundary():
    with pytest.raises(cutwise.InputError, match="Draw 'boundary'"):
        cutwise.chart("roc", round_normals((0, 0), (2, 0), (0, 2)))


def test_sensitivity_to_a_stated_number():
    spec = cutwise.chart("sensitivity", TWO, vary=[{"pointer": "/classes/1/distribution/mean", "values": [3, 2]}])
    thresholds = [row["threshold"] for row in spec["datasets"]["sweep_0"]]
    assert thresholds == pytest.approx([TWO_THRESHOLD, 1.5 + np.log(0.4) / 3])


def test_grade_efficiency_and_its_cut_size():
    spec = cutwise.chart("grade_efficiency", trial=TRIAL)
    drawn = curves(spec, "curves")
    assert drawn["Measured"]["size"] == pytest.approx([2, 8, 32])
    assert drawn["Measured"]["share"] == pytest.approx([0.2, 0.5, 0.9])
    assert drawn["Without the bypass"]["share"] == pytest.approx([0, 0.375, 0.875])
    assert spec["datasets"]["cut_size"] == [{"size": pytest.approx(8), "label": "Cut size 8"}]


def test_a_flat_utility_is_not_magnified_into_noise():
    def axis_reaches_zero(subject):
        return cutwise.chart("utility", subject)["layer"][0]["encoding"]["y"]["scale"]["zero"]

    assert axis_reaches_zero(problem(normal(0), normal(0)))
    assert not axis_reaches_zero(TWO)
