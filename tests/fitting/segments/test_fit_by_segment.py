from itertools import product

import numpy as np
import pytest
from scipy import special, stats

import cutwise

NAMES, SHARES = np.array(["abroad", "home", "new"]), np.array([0.3, 0.6, 0.1])
PRIORS, SHIFTS = np.array([0.1, 0.03, 0.3]), np.array([0.5, 0.0, -0.5])
TERMS = {"classes": [0, 1], "actions": ["approve", "review"], "costs": [[0, 2], [30, 2]]}
QUICK = {"validation": {"folds": 0}}


def drawn(size, seed=0):
    rng = np.random.default_rng(seed)
    at = rng.choice(3, size, p=SHARES)
    labels = (rng.random(size) < PRIORS[at]).astype(int)
    return {"values": rng.normal(SHIFTS[at] + 2 * labels), "labels": labels, "segments": NAMES[at]}


def limited(*limits):
    return TERMS | {"criterion": {"type": "expected_utility", "limits": list(limits)}}


def flagged(cuts):
    """The true share of each segment's honest and fraudulent cases."""
    return stats.norm.sf(cuts - SHIFTS), stats.norm.sf(cuts - SHIFTS - 2)


def true_cost(cuts):
    honest, fraud = flagged(cuts)
    return SHARES @ (2 * (1 - PRIORS) * honest + PRIORS * (30 - 28 * fraud))


def cuts_of(fit):
    return np.array([own.thresholds[0] for own in fit.solution.segments.values()])


@pytest.mark.parametrize("model", ["auto", "normal"])
def test_cutoffs_come_near_the_best(model):
    fit = cutwise.fit(**drawn(6000), **TERMS, model=model)
    best = true_cost(SHIFTS + 1 + np.log((1 - PRIORS) * 2 / (PRIORS * 28)) / 2)
    assert true_cost(cuts_of(fit)) < 1.02 * best
    assert fit.validation.expected_cost == pytest.approx(best, abs=0.12)
    assert sum(own.n for own in fit.validation.segments.values()) == 6000
    assert cutwise.solve(fit.problem).segments == fit.solution.segments


def test_empirical_matches_brute_force():
    rows = drawn(45, 3)
    fit = cutwise.fit(**rows, **limited({"action": "review", "max": 0.1}), model="empirical", order=TERMS["actions"])
    costs, at = np.array(TERMS["costs"]), NAMES.searchsorted(rows["segments"])
    cuts = np.array(list(product(*([*rows["values"][at == own], np.inf] for own in range(3)))))
    actions = (rows["values"] >= cuts[:, at]).astype(int)
    assert fit.solution.expected_cost == pytest.approx(
        costs[rows["labels"], actions].mean(1)[actions.mean(1) <= 0.1].min()
    )


@pytest.mark.parametrize("model", ["auto", "normal", "empirical"])
def test_a_segment_with_one_class_borrows(model):
    rows = drawn(800)
    rows = {
        name: np.append(rows[name], more) for name, more in zip(rows, ([0.1, -0.4], [0, 0], ["tiny"] * 2), strict=True)
    }
    fit = cutwise.fit(**rows, **TERMS, model=model)
    assert any(each.code == "segment_borrows" and "'tiny'" in each.detail for each in fit.warnings)
    assert model == "empirical" or list(fit.classifier.predict([-1, 4], segments=["tiny"] * 2)) == TERMS["actions"]


def test_the_guarantee_leaves_the_exact_binomial_margin():
    rows = drawn(3000)
    limits = {"action": "review", "max": 0.05}, {"action": "review", "segment": "new", "max": 0.1}
    fit = cutwise.fit(**rows, **limited(*limits), **QUICK)
    reviewed = fit.classifier.predict(rows["values"], segments=rows["segments"]) == "review"
    for own, most in (reviewed, 0.05), (reviewed[rows["segments"] == "new"], 0.1):
        assert 0.001 < stats.binom.cdf(own.sum(), len(own), most) <= 0.05
    assert [each.limit.max for each in fit.guarantee.promises] == [0.05, 0.1]


def test_a_gap_is_aimed_at_and_says_so():
    fit = cutwise.fit(**drawn(6000), **limited({"action": "review", "given_class": "0", "max_gap": 0.02}))
    assert np.ptp(flagged(cuts_of(fit))[0]) < 0.06
    assert "gap_not_guaranteed" in [each.code for each in fit.warnings]


def test_probabilities_share_one_score():
    rows = drawn(2000)
    risk = special.expit(2 * rows["values"] - 4)
    rows["values"] = np.column_stack([1 - risk, risk])
    fit = cutwise.fit(**rows, **limited({"action": "review", "max": 0.1}), validation={"folds": 2})
    assert 0.06 < np.mean(fit.classifier.predict(rows["values"], segments=rows["segments"]) == "review") < 0.1


def test_validation_counts_each_segment_at_its_own_costs():
    rows = drawn(1500, 1)
    problem = cutwise.fit(**drawn(1500), **TERMS, **QUICK).problem.model_dump()
    problem["segments"][0]["costs"] = [[0, 5], [90, 5]]
    reviewed = cutwise.Classifier(problem).predict(rows["values"], segments=rows["segments"]) == "review"
    costs = np.array([[[0, 2], [30, 2]], [[0, 5], [90, 5]]])[
        (rows["segments"] == "abroad") * 1, rows["labels"], reviewed * 1
    ]
    answer = cutwise.validate(problem, **rows)
    assert answer.observed.expected_cost == pytest.approx(costs.mean())
    assert answer.segments["new"].observed.expected_cost == pytest.approx(costs[rows["segments"] == "new"].mean())


def test_drift_finds_the_segment_that_moved():
    problem = cutwise.fit(**drawn(4000), **limited({"action": "review", "max": 0.1}), model="normal", **QUICK).problem
    rows = drawn(4000, 1)
    rows["values"][np.flatnonzero((rows["segments"] == "home") & (rows["labels"] == 0))[:480]] += 2
    answer = cutwise.drift(problem, rows["values"], segments=rows["segments"])
    assert [own.priors["1"] for own in answer.segments.values()] == pytest.approx([0.1, 0.23, 0.3], abs=0.06)
    assert answer.solution.action_rates["review"] <= 0.1


def test_a_file_is_fitted_and_classified_by_its_column(tmp_path):
    from cutwise.tables.classified import classify_file
    from cutwise.tables.labelled import fit_file, validate_file

    rows, path = drawn(400), tmp_path / "rows.csv"
    path.write_text(
        "score,outcome,country\n" + "".join("{},{},{}\n".format(*row) for row in zip(*rows.values(), strict=True))
    )
    fit = fit_file(path, {"label": "outcome", "segment": "country", **QUICK})
    assert fit.solution.segments == cutwise.fit(**rows, **QUICK).solution.segments
    form = {"problem": fit.problem, "segment": "country"}
    assert list(validate_file(path, form | {"label": "outcome"}).segments) == NAMES.tolist()
    with (tmp_path / "out.csv").open("wb") as output:
        classify_file(path, form).write(output)
    actions = [line.split(",")[3] for line in (tmp_path / "out.csv").read_text().splitlines()[1:]]
    assert actions == fit.classifier.classify(rows["values"], segments=rows["segments"]).actions


def test_a_cap_is_met_where_the_simplex_method_gives_up():
    rng = np.random.default_rng(0)
    for _ in range(110):
        at = rng.choice(3, 1200, p=[0.6, 0.3, 0.1])
        labels = (rng.random(1200) < np.array([0.05, 0.1, 0.2])[at]).astype(int)
        values = rng.normal(size=1200) + labels * (2.5 - at / 2)
    terms = limited({"action": "review", "segment": "2", "max": 0.1}) | {"costs": [[0, 2], [40, 2]]}
    actions = cutwise.fit(values, labels, segments=at, **terms, **QUICK).classifier.predict(values, segments=at)
    assert 0 < np.mean(actions[at == 2] == "review") < 0.1


def test_the_problem_states_the_limit_that_was_asked_for():
    fit = cutwise.fit(**drawn(3000), **limited({"action": "review", "max": 0.05}), **QUICK)
    [limit] = fit.problem.limits
    assert (limit.max, limit.reserve > 0) == (0.05, True)
    again = cutwise.solve(fit.problem.model_dump(mode="json"))
    assert again.segments == fit.solution.segments
    assert again.action_rates["review"] == pytest.approx(0.05 * (1 - limit.reserve), abs=0.001)


def test_heavy_survey_weights_do_not_make_a_segment_look_larger():
    rows = drawn(3000)
    is_new = rows["segments"] == "new"
    rows["weights"] = np.where(is_new, 30.5, 1)
    fit = cutwise.fit(**rows, **limited({"action": "review", "segment": "new", "max": 0.1}), **QUICK)
    reviewed = fit.classifier.predict(rows["values"], segments=rows["segments"])[is_new] == "review"
    assert 0.001 < stats.binom.cdf(reviewed.sum(), len(reviewed), 0.1) <= 0.05
    # Within each segment the weights are equal, so they change nothing there.
    weighted, plain = (cutwise.validate(fit.problem, **rows | {"weights": own}) for own in (rows["weights"], None))
    for name in NAMES:
        bounds, expected = (each.segments[name].intervals.expected_cost for each in (weighted, plain))
        assert (bounds.lower, bounds.upper) == pytest.approx((expected.lower, expected.upper))


def test_the_samples_optimum_promises_nothing_about_a_class_across_segments():
    terms = limited({"class": "0", "given_action": "review", "max": 0.5})
    with pytest.raises(cutwise.InputError, match="'empirical' cannot guarantee"):
        cutwise.fit(**drawn(500), **terms, model="empirical", guarantee=True)


@pytest.mark.parametrize("model", ["empirical", "normal"])
def test_a_segment_may_hold_only_a_class_whose_prior_is_0(model):
    rows = drawn(300)
    rows["labels"][rows["segments"] == "new"] = 0
    terms = limited({"action": "review", "given_class": "1", "max_gap": 0.3})
    fit = cutwise.fit(**rows, **terms, priors={"0": 0, "1": 1}, model=model, **QUICK)
    assert fit.solution.expected_cost == pytest.approx(2)


def test_a_class_of_one_row_is_scored_without_folds():
    values, labels = np.random.default_rng(0).normal(size=(60, 2)), [1] + [0] * 59
    fit = cutwise.fit(values, labels, segments=["a", "b"] * 30, **limited({"action": "review", "max": 0.5}), **QUICK)
    assert fit.guarantee.promises[0].observed < 0.5


def test_a_bound_just_above_its_limit_is_brought_within_it():
    """On these rows, many small steps of the cutoffs pass no row, so the bound stays where it is."""
    rng = np.random.default_rng(58)
    line, is_bad = rng.integers(3, size=900), rng.random(900) < 0.3
    readings, labels = rng.normal(is_bad * (1 + line / 2) + line), np.where(is_bad, "bad", "good")
    missed = {"type": "expected_utility", "limits": [{"action": "good", "given_class": "bad", "max": 0.15}]}
    fit = cutwise.fit(readings, labels, segments=line.astype(str), criterion=missed, validation={"folds": 0})
    actions = np.array(fit.classifier.classify(readings, segments=line.astype(str)).actions)
    assert 0.08 < np.mean(actions[is_bad] == "good") < 0.15


@pytest.mark.parametrize("seed", range(3))
def test_youden_gives_each_segment_its_own_best_cutoff(seed):
    rng = np.random.default_rng(seed)
    sites = rng.integers(2, size=400)
    ill = rng.random(400) < 0.15 + 0.3 * sites
    values, names = rng.normal(2 * sites + 1.5 * ill), np.array(["north", "south"])[sites]
    terms = {"model": "empirical", "criterion": {"type": "youden"}, "validation": {"folds": 0}}
    flagged = cutwise.fit(values, ill, segments=names, **terms).classifier.predict(values, segments=names).astype(bool)
    for own in sites == 0, sites == 1:
        every_rule = values[own] >= values[own, None]
        indices = every_rule[:, ill[own]].mean(axis=1) - every_rule[:, ~ill[own]].mean(axis=1)
        assert flagged[own & ill].mean() - flagged[own & ~ill].mean() == pytest.approx(indices.max())
