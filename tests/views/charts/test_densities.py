import numpy as np
import pytest
from scipy import stats

import cutwise
from tests.views.charts.subjects import TWO, TWO_THRESHOLD, curves, normal, problem, round_normals, sample, x_range


def area(curve, column, scale=lambda x: x):
    return np.trapezoid(curve[column], scale(curve["x"]))


def test_curves_are_densities_times_priors():
    drawn = curves(cutwise.chart("densities", TWO), "densities")
    assert drawn["a"]["density"] == pytest.approx(0.8 * stats.norm.pdf(drawn["a"]["x"]))
    assert drawn["b"]["density"] == pytest.approx(0.2 * stats.norm.pdf(drawn["b"]["x"], 2))


def test_unweighted_curves_each_hold_one():
    drawn = curves(cutwise.chart("densities", TWO, weighted=False), "densities")
    assert [area(curve, "density") for curve in drawn.values()] == pytest.approx([1, 1], abs=2e-3)


def test_shading_is_the_error_and_stops_at_the_threshold():
    spec = cutwise.chart("densities", TWO)
    a, b = curves(spec, "densities").values()
    assert area(a, "error") == pytest.approx(0.8 * stats.norm.sf(TWO_THRESHOLD), rel=1e-3)
    assert area(b, "error") == pytest.approx(0.2 * stats.norm.cdf(TWO_THRESHOLD, 2), rel=3e-3)
    assert a["x"][a["error"] > 0].min() == pytest.approx(TWO_THRESHOLD)
    assert [row["label"] for row in spec["datasets"]["thresholds"]] == [f"{TWO_THRESHOLD:.4g}"]
    assert [row["action"] for row in spec["datasets"]["regions"]] == ["a", "b"]


@pytest.mark.parametrize("ends", [{"upper": 1e25}, {"lower": -1e200, "upper": 1e200}])
def test_counts_are_drawn_on_an_axis_too_long_for_integers(ends):
    counts = problem(*({"family": "poisson", "mean": mean} for mean in (2, 6)))
    drawn = curves(cutwise.chart("densities", counts, x_range=ends, weighted=False), "densities")
    assert 0 < area(drawn["a"], "density") <= 1 + 1e-9


def test_abstaining_is_not_shaded():
    a = curves(cutwise.chart("densities", problem(normal(0), normal(2), abstain_cost=0.2)), "densities")["a"]
    assert a["x"][a["error"] > 0].min() == pytest.approx(1 + np.log(4) / 2)


@pytest.mark.parametrize("threshold", [3.5, 4, 3.01])
def test_counts_are_steps_one_wide_and_shaded_whole(threshold):
    fixed = {"type": "fixed", "thresholds": [threshold], "actions": ["a", "b"]}
    counts = problem({"family": "poisson", "mean": 2}, {"family": "poisson", "mean": 7}, criterion=fixed)
    b = curves(cutwise.chart("densities", counts), "densities")["b"]
    assert np.interp(range(10), b["x"], b["density"]) == pytest.approx(stats.poisson.pmf(range(10), 7) / 2)
    assert area(b, "error") == pytest.approx(stats.poisson.cdf(3, 7) / 2)


@pytest.mark.parametrize("seed", range(8))
def test_a_samples_shaded_area_is_its_share_of_errors(seed):
    random = np.random.default_rng(seed)
    low, high, threshold = random.uniform(0, 3, 60), random.uniform(1, 5, 40), random.uniform(1.2, 2.8)
    fixed = {"type": "fixed", "thresholds": [threshold], "actions": ["a", "b"]}
    a, b = curves(cutwise.chart("densities", problem(sample(low), sample(high), criterion=fixed)), "densities").values()
    assert area(a, "error") == pytest.approx((low >= threshold).mean() / 2)
    assert area(b, "error") == pytest.approx((high < threshold).mean() / 2)


def test_heavy_tails_do_not_set_the_range():
    cauchy = {"family": "cauchy", "scale": 1}
    lower, upper = x_range(cutwise.chart("densities", problem(cauchy | {"location": 0}, cauchy | {"location": 4})))
    assert -15 < lower < -4
    assert 8 < upper < 19


def test_classes_over_decades_get_a_log_axis_that_keeps_areas():
    lognormal = {"family": "lognormal", "log_sd": 1.5}
    spec = cutwise.chart("densities", problem(lognormal | {"log_mean": 0}, lognormal | {"log_mean": 5}))
    assert spec["layer"][0]["encoding"]["x"]["scale"]["type"] == "log"
    assert area(curves(spec, "densities")["a"], "error", np.log10) == pytest.approx(
        stats.norm.sf(2.5 / 1.5) / 2, rel=3e-3
    )


@pytest.mark.parametrize(("origin", "unit", "label"), [(0, 1e-9, "1.5e\N{MINUS SIGN}9"), (1e6, 1e-3, "1000000.0015")])
def test_range_and_label_follow_the_scale(origin, unit, label):
    spec = cutwise.chart("densities", problem(normal(origin, unit), normal(origin + 3 * unit, unit)))
    assert (np.array(x_range(spec)) - origin) / unit == pytest.approx([-3.5, 6.5], abs=0.5)
    assert spec["datasets"]["thresholds"][0]["label"] == label


def test_a_pole_does_not_flatten_the_rest():
    spec = cutwise.chart("densities", problem({"family": "gamma", "shape": 0.3, "rate": 1}, normal(3)))
    a, b = curves(spec, "densities").values()
    assert a["density"].max() < 20 * b["density"].max()
    assert "cut off" in spec["description"]


def test_a_threshold_beyond_the_range_is_named():
    spec = cutwise.chart("densities", TWO, x_range={"lower": 1, "upper": 3})
    assert x_range(spec) == (1, 3)
    assert spec["datasets"]["thresholds"] == []
    assert f"changes at {TWO_THRESHOLD:.4g}" in spec["description"]


def test_a_threshold_near_the_largest_float_is_named():
    names = [each["name"] for each in TWO["classes"]]
    criterion = {"type": "fixed", "thresholds": [4.7, 1e308], "actions": [*names, names[0]]}
    assert "1e+308" in cutwise.chart("densities", TWO | {"criterion": criterion})["description"]


def test_several_features_are_drawn_along_their_score():
    b = curves(cutwise.chart("densities", round_normals((0, 0), (0, 2))), "densities")["b"]
    assert b["density"] == pytest.approx(stats.norm.pdf(b["x"], 2, 2) / 2)


def test_an_edit_changes_only_the_data_and_the_words():
    before, after = (
        cutwise.chart("densities", problem(normal(0), normal(mean, 2), names=names))
        for mean, names in ((2, "ab"), (50, "zy"))
    )
    assert {key for key in before if before[key] != after[key]} == {"datasets", "params", "title", "description"}


def test_a_rare_costly_class_is_weighted_so_that_the_curves_cross_at_the_threshold():
    spec = cutwise.chart("densities", problem(normal(0), normal(4), priors=[999, 1], costs=[[0, 2], [900, 0]]))
    a, b = curves(spec, "densities").values()
    assert a["density"] == pytest.approx(0.999 * 2 * stats.norm.pdf(a["x"]))
    assert b["density"] == pytest.approx(0.001 * 900 * stats.norm.pdf(b["x"], 4))
    assert spec["layer"][0]["encoding"]["y"]["axis"]["title"].endswith("cost")


def test_a_rare_class_that_costs_little_gets_an_area_of_one_unless_priors_are_asked_for():
    rare = problem(normal(0), normal(4), priors=[9999, 1])
    assert area(curves(cutwise.chart("densities", rare), "densities")["b"], "density") == pytest.approx(1, abs=2e-3)
    assert "without the priors: b." in cutwise.chart("densities", rare, weighted=True)["description"]


@pytest.mark.parametrize("kind", ["densities", "posteriors", "utility"])
def test_a_specification_is_marked_and_in_range(kind):
    spec = cutwise.chart(kind, TWO, specification={"upper": 6.5})
    assert [row["label"] for row in spec["datasets"]["specification"]] == ["Upper specification 6.5"]
    assert x_range(spec)[1] > 6.5


def test_a_log_axis_has_the_same_ticks_in_each_decade():
    skewed = problem(*({"family": "lognormal", "log_mean": mean, "log_sd": 2} for mean in (0, 4)))
    spec = cutwise.chart("densities", skewed, x_range={"lower": 3, "upper": 400})
    assert spec["layer"][0]["encoding"]["x"]["axis"]["values"] == [5, 10, 20, 50, 100, 200]
