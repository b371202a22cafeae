import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cutwise
from cutwise import InputError

NO_FOLDS = {"validation": {"folds": 0}}
# The truth, what scipy's fit holds fixed, and our parameters as scipy's.
FAMILIES = {
    "normal": (stats.norm(5, 2), {}, lambda d: (d.mean, d.sd)),
    "lognormal": (stats.lognorm(0.8, 0, 3), {"floc": 0}, lambda d: (d.log_sd, 0, np.exp(d.log_mean))),
    "exponential": (stats.expon(0, 3), {"floc": 0}, lambda d: (0, d.scale)),
    "gamma": (stats.gamma(2.5, 0, 2), {"floc": 0}, lambda d: (d.shape, 0, d.scale)),
    "weibull": (stats.weibull_min(1.7, 0, 4), {"floc": 0}, lambda d: (d.shape, 0, d.scale)),
    "rayleigh": (stats.rayleigh(0, 2), {"floc": 0}, lambda d: (0, d.scale)),
    "beta": (stats.beta(2, 5), {"floc": 0, "fscale": 1}, lambda d: (d.alpha, d.beta, 0, 1)),
    "laplace": (stats.laplace(5, 2), {}, lambda d: (d.location, d.scale)),
    "logistic": (stats.logistic(5, 2), {}, lambda d: (d.location, d.scale)),
    "cauchy": (stats.cauchy(5, 2), {}, lambda d: (d.location, d.scale)),
    "gumbel": (stats.gumbel_r(5, 2), {}, lambda d: (d.location, d.scale)),
    "student_t": (stats.t(4, 5, 2), {}, lambda d: (d.df, d.location, d.scale)),
    "uniform": (stats.uniform(1, 4), {}, lambda d: (d.lower, d.upper - d.lower)),
    "triangular": (
        stats.triang(0.6, 1, 4),
        {},
        lambda d: ((d.mode - d.lower) / (d.upper - d.lower), d.lower, d.upper - d.lower),
    ),
}


def reported(x, low=-np.inf, high=np.inf):
    cells = zip(*(each.tolist() for each in np.broadcast_arrays(x, low, high)), strict=True)
    return [f"<{a!r}" if value < a else f">{b!r}" if value > b else value for value, a, b in cells]


def assay(size=200, seed=0):
    sick = np.arange(size) % 2
    return np.exp(np.random.default_rng(seed).normal(1.5 * sick)).round(3), sick


def codes(answer):
    return {warning.code: warning.detail for warning in answer.warnings}


def normals(**fields):
    classes = [
        {"name": name, "prior": 0.5, "distribution": {"family": "normal", "mean": mean, "sd": 1}}
        for name, mean in (("low", 2), ("high", 4))
    ]
    return {"classes": classes, **fields}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_is_as_likely_as_scipys_censored_fit_with_several_limits(family):
    truth, fixed, as_scipy = FAMILIES[family]
    rng = np.random.default_rng(1)
    x, low, high = truth.rvs(120, rng), truth.ppf(rng.choice([0.1, 0.35], 120)), truth.ppf(0.9)
    values, labels = [*reported(x, low, high), *truth.rvs(30, rng)], ["a"] * 120 + ["b"] * 30
    ours = as_scipy(cutwise.fit(values, labels, model=family, **NO_FOLDS).problem.classes[0].distribution)
    known, left, right = x[(low <= x) & (x <= high)], low[x < low], np.full((x > high).sum(), high)
    shapes = truth.args[: truth.dist.numargs]
    start = dict(zip(("loc", "scale"), truth.args[len(shapes) :], strict=False))
    theirs = truth.dist.fit(stats.CensoredData(known, left=left, right=right), *shapes, **start, **fixed)

    def log_likelihood(parameters):
        law = truth.dist(*parameters)
        return law.logpdf(known).sum() + law.logcdf(left).sum() + law.logsf(right).sum()

    assert known.min() < left.max()
    assert log_likelihood(ours) > log_likelihood(theirs) - 1e-5
    # At a kink scipy's search stops short, and the likelihood is flat in a large df.
    if family not in ("laplace", "triangular", "uniform", "student_t"):
        assert ours == pytest.approx(theirs, rel=2e-3)


def test_counts_tell_at_most_from_below():
    rng = np.random.default_rng(2)
    counts, labels = np.append(rng.poisson(3, 4000), rng.poisson(9, 4000)).tolist(), np.repeat([0, 1], 4000)
    for text in ("<=2", "<3"):
        fit = cutwise.fit([text if n < 3 else n for n in counts], labels, model="poisson", **NO_FOLDS)
        assert fit.problem.classes[0].distribution.mean == pytest.approx(3, abs=0.08)


def test_ranks_are_those_of_the_known_readings_tied_at_the_widest_limit():
    x, sick = assay()
    fit = cutwise.fit(reported(x, np.where(np.arange(200) % 3, 0.9, 0.4), 12), sick, model="empirical")
    tied = np.where(x < 0.9, 0, np.where(x > 12, 99, x))
    assert fit.solution.thresholds == cutwise.fit(x, sick, model="empirical").solution.thresholds
    assert fit.auc == pytest.approx(stats.mannwhitneyu(tied[sick == 1], tied[sick == 0]).statistic / 100**2)
    assert fit.dropped == 0
    assert "known readings" in codes(fit)["censored_readings"]


@pytest.mark.parametrize("model", ["auto", "empirical", "lognormal", "normal"])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "criterion",
    [{"type": "youden"}, {"type": "rule_in_out", "positive": "1", "min_sensitivity": 0.8, "min_specificity": 0.8}],
)
def test_every_row_is_classified_as_the_fit_counted_it(model, sign, criterion):
    x, sick = assay()
    values = reported(x, low=3.5) if sign > 0 else reported(x, high=1.2)
    fit = cutwise.fit(
        values, sick, model=model, criterion=criterion, positive="1", bootstrap=0, validation={"folds": 2}
    )
    assert all(cut >= 3.5 if sign > 0 else cut <= np.nextafter(1.2, 2) for cut in fit.solution.thresholds)
    assert None not in list(fit.classifier.classify(values).actions)
    assert cutwise.validate(fit.problem, values, sick, positive="1").diagnostics == fit.diagnostics


def test_a_family_whose_cutoff_is_beyond_the_limit_cuts_at_the_limit():
    x, sick = assay(600)
    fit = cutwise.fit(reported(x, 3.5), sick, model="lognormal", bootstrap=50)
    assert fit.solution.thresholds == [3.5]
    assert "cutoff_beyond_limit" in codes(fit)


@pytest.mark.parametrize("model", ["auto", "empirical", "lognormal"])
def test_one_wide_limit_does_not_move_the_cutoff(model):
    x, sick = assay()
    fit = cutwise.fit([*reported(x, 0.5), "<100"], [*sick, 0], model=model)
    assert fit.solution.thresholds == pytest.approx(cutwise.fit(x, sick, model=model).solution.thresholds, rel=0.2)
    assert "1 censored" in codes(fit)["censored_undecided"]


@pytest.mark.parametrize("model", ["auto", "lognormal"])
def test_counts_as_weights_and_a_column_of_text_give_the_same_fit(model):
    x, sick = assay()
    frame = pd.DataFrame({"x": list(map(str, reported(x, 1))), "sick": sick})
    grouped = frame.value_counts().reset_index()
    one = cutwise.fit(frame[["x"]], sick, model=model, **NO_FOLDS)
    other = cutwise.fit(grouped["x"], grouped["sick"], weights=grouped["count"], model=model, **NO_FOLDS)
    assert one.solution.thresholds == pytest.approx(other.solution.thresholds)
    assert codes(one)["censored_readings"] == codes(other)["censored_readings"]
    assert f" {(x < 1).sum()} (" in codes(one)["censored_readings"]


def test_compare_ranks_each_marker_as_its_fit_does():
    (x, sick), (y, _) = assay(), assay(seed=1)
    columns = {"x": reported(x, np.where(np.arange(200) % 3, 0.9, 0.4)), "y": reported(y, high=5)}
    for model in ("auto", "lognormal"):
        answer = cutwise.compare(
            [list(row) for row in zip(*columns.values(), strict=True)], sick, features=["x", "y"], model=model
        )
        for name, column in columns.items():
            alone = cutwise.fit(column, sick, model=model)
            assert answer.markers[name].auc == pytest.approx(alone.auc)
            assert answer.markers[name].solution.thresholds == pytest.approx(alone.solution.thresholds)
        assert [each.code for each in answer.warnings].count("censored_readings") == 2


def test_a_stretch_with_one_action_gets_it_and_any_other_the_fallback():
    fixed = {"type": "fixed", "thresholds": [3], "actions": ["low", "high"]}
    readings = ["<1", "<3", "<=3", "< 3.5", ">3", "≥3", ">2.9", 3, None, "<100"]
    answer = cutwise.classify(normals(criterion=fixed), readings)
    assert list(answer.actions) == ["low", "low", None, None, "high", "high", None, "high", None, None]
    assert answer.outliers == []
    below = stats.norm.cdf(1, [2, 4])
    assert answer.posteriors["low"][0] == pytest.approx(below[0] / below.sum())
    assert list(cutwise.classify(normals(fallback_action="high"), ["<3.5", "<2"]).actions) == ["high", "low"]


def test_thresholds_outside_the_valid_range_cut_no_stretch():
    fixed = {"type": "fixed", "thresholds": [-1, 3], "actions": ["high", "low", "high"]}
    assert list(cutwise.classify(normals(criterion=fixed), ["<1"]).actions) == [None]
    assert list(cutwise.classify(normals(criterion=fixed, valid_range={"lower": 0}), ["<1"]).actions) == ["low"]


def test_each_segment_judges_a_stretch_by_its_own_rule():
    low, high = normals()["classes"]
    rare = [low | {"prior": 0.9}, high | {"prior": 0.1}]
    problem = {"segments": [{"name": "a", "share": 1, **normals()}, {"name": "b", "share": 1, "classes": rare}]}
    assert list(cutwise.classify(problem, ["<3.5"] * 2, segments=["a", "b"]).actions) == [None, "low"]
    assert cutwise.validate(problem, ["<3.5", "<3.5", 9], ["low", "low", "high"], segments=["a", "b", "a"]).n == 2


def test_validate_counts_an_undecided_row_as_it_would_be_treated():
    values, labels = ["<1", "<3.5", 5, ">4"], ["low", "low", "high", "high"]
    without, fallback = (cutwise.validate(normals(fallback_action=each), values, labels) for each in (None, "high"))
    assert (without.n, without.n_errors, without.dropped) == (3, 0, 1)
    assert (fallback.n, fallback.n_errors, fallback.dropped) == (4, 1, 0)


def test_drift_takes_a_stretch_by_its_mass():
    rng = np.random.default_rng(3)
    x = rng.normal(np.where(rng.random(4000) < 0.2, 4, 2))
    answer = cutwise.drift(normals(), reported(x, rng.choice([1.5, 2.8], 4000), 4.5))
    assert answer.priors["high"] == pytest.approx(0.2, abs=0.025)
    assert list(codes(answer)) == ["censored_readings"]
    assert "distribution_changed" in codes(cutwise.drift(normals(), reported(1.5 * x, 2.8)))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"model": "kde"}, "the model 'kde'"),
        ({"labels": None, "classes": ["a", "b"], "model": "poisson"}, "A mixture of counts"),
        ({"stakes": [1] * 4, "costs_per_stake": {"0": {"1": 1}}}, "with stakes"),
        ({"values": [["<1", 1], [2, 2], [3, 1], [4, 2]], "model": "lda"}, "'<1' in 'x1' is .* the model 'lda'"),
        ({"values": ["<LOD", 2, 3, 4]}, "give the limit"),
        ({"values": ["<1", "ND", 3, 4]}, "give the limit"),
        ({"values": ["<5", "<5", ">3", ">3"]}, "overlap"),
        ({"model": "normal"}, "fewer than two"),
        ({"criterion": {"type": "fixed", "thresholds": [0.5], "actions": ["0", "1"]}}, "detection limit"),
    ],
)
def test_what_cannot_take_censored_readings_says_so(fields, words):
    with pytest.raises(InputError, match=words):
        cutwise.fit(**{"values": ["<1", 2, 3, 4], "labels": [0, 0, 1, 1]} | fields)


def test_auto_gives_a_wide_stretch_the_mix_of_its_rows():
    x, sick = assay(4000)
    fit = cutwise.fit(reported(x, 3), sick, **NO_FOLDS)
    modelled = [each.distribution.law().masses(np.array([3.0]))[0] for each in fit.problem.classes]
    assert modelled == pytest.approx([(x[sick == own] < 3).mean() for own in (0, 1)], abs=0.005)
    assert fit.solution.thresholds == pytest.approx([3], abs=0.02)


@pytest.mark.parametrize("model", ["auto", "empirical", "lognormal"])
def test_copies_of_a_cluster_add_nothing(model):
    x, sick = assay(100)
    once = cutwise.fit(reported(x, 1), sick, model=model)
    copied = cutwise.fit(reported(x, 1) * 4, [*sick] * 4, clusters=[*range(100)] * 4, model=model, bootstrap=40)
    assert copied.auc == pytest.approx(once.auc)
    assert copied.intervals.auc.lower == pytest.approx(once.intervals.auc.lower, abs=0.02)
    assert cutwise.validate(once.problem, reported(x, 1) * 4, [*sick] * 4, clusters=[*range(100)] * 4).n == 400


def test_a_grey_zone_that_the_limit_closes_is_still_validated():
    rng, sick = np.random.default_rng(10), np.arange(80) % 2
    x = rng.normal(-1.5 * sick)
    values = reported(x, np.quantile(x, rng.uniform(0.2, 0.8)))
    criterion = {"type": "rule_in_out", "positive": "1", "min_sensitivity": 0.7, "min_specificity": 0.7}
    fit = cutwise.fit(values, sick, model="normal", criterion=criterion, guarantee=False)
    assert "cutoff_beyond_limit" in codes(fit)
    assert fit.validation.n == 80


def test_the_cutoff_between_a_limit_and_its_stretch_is_worded_as_above_it():
    fit = cutwise.fit([100, 500, 500, ">500", ">500", ">500"], [0, 0, 0, 1, 1, 1], model="empirical")
    assert fit.summary()[0] == "Choose '0' if the reading is 500 or below, and '1' if it is above 500."
    assert fit.short_thresholds == [np.nextafter(500, 501)]
    assert "below 0," in cutwise.fit([-1, -1, 1, 1], [0, 0, 1, 1], model="empirical").summary()[0]
