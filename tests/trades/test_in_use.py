"""A tolerance's problem, given to the operations that watch a rule."""

import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.fitting.performance.assess import performance
from tests.fitting.performance.recorded import classes, history, parts

SPECIFICATION = {"lower": -2, "upper": 2}
TERMS = {"specification": SPECIFICATION, "noise_sd": 0.3, "costs": [[0, 6], [30, 0]]}
RANGE = {"valid_range": {"lower": -1.2, "upper": 4}, "fallback_action": "reject"}


def measured(count, seed=0, mean=0):
    rng = np.random.default_rng(seed)
    sizes = rng.normal(mean, 1, count)
    return rng.normal(sizes, 0.3), np.where(abs(sizes) <= 2, "conforming", "nonconforming")


def codes(answer):
    return [each.code for each in answer.warnings]


def test_the_promise_counts_what_the_valid_range_turns_away():
    answer = cutwise.tolerance(process=cutwise.Normal(mean=0, sd=1), **TERMS, **RANGE)
    watched = performance(history(cutwise.Classifier(answer.problem), *measured(5000)))
    assert watched.promised_cost == pytest.approx(answer.expected_cost)
    assert watched.promised_cost == pytest.approx(watched.expected_cost, rel=0.1)
    assert (codes(watched), codes(watched.drift)) == ([], ["rows_dropped"])
    assert not codes(cutwise.validate(answer.problem, *measured(5000)))
    assert "worse_than_expected" in codes(cutwise.validate(answer.problem, *measured(5000, mean=-0.5)))


def test_so_does_that_of_each_segment():
    segments = [{"name": name, "share": 0.5, "classes": classes()} for name in "ab"]
    terms = {"costs": [[0, 1], [1, 0]], "valid_range": {"lower": -1}, "fallback_action": "bad"}
    rule, (x, labels), names = cutwise.Classifier({"segments": segments, **terms}), parts(2000), ["a", "b"] * 1000
    added = 0.9 * stats.norm.cdf(-1) - 0.1 * stats.norm.cdf(-4)
    watched = performance(history(rule, x, labels, segments=names))
    for figures in watched, *watched.segments.values():
        assert figures.promised_cost == pytest.approx(rule.solution.expected_cost + added)
    assert "worse_than_expected" not in codes(cutwise.validate(rule.problem, x, labels, segments=names))


def test_drift_takes_the_classes_as_cut_off_by_the_valid_range():
    problem = {"classes": classes(), "valid_range": {"lower": -1.5, "upper": 3}}
    answers = [cutwise.drift(problem, parts(2000, seed, prior=0.3)[0]) for seed in range(40)]
    assert np.mean([each.priors["bad"] for each in answers]) == pytest.approx(0.3, abs=0.007)
    bounds = [each.intervals.priors["bad"] for each in answers]
    assert sum(each.lower < 0.3 < each.upper for each in bounds) >= 36
    assert max(each.upper - each.lower for each in bounds) < 0.1
    assert not any("distribution_changed" in codes(each) for each in answers)
    assert "distribution_changed" in codes(cutwise.drift(problem, parts(2000, shift=0.4)[0]))


def test_drift_knows_nothing_of_a_class_that_the_valid_range_hides():
    problem = {"classes": classes(bad=12), "valid_range": {"upper": 4}}
    assert "priors_uncertain" in codes(cutwise.drift(problem, parts(500, prior=0)[0]))


def test_drift_allows_for_the_readings_that_a_process_was_fitted_to():
    problems = [cutwise.tolerance(readings=measured(200, seed)[0], **TERMS).problem for seed in range(1, 7)]
    assert not any("distribution_changed" in codes(cutwise.drift(each, measured(5000)[0])) for each in problems)
    assert "distribution_changed" in codes(cutwise.drift(problems[0], measured(5000, mean=0.7)[0]))
    assert performance(history(cutwise.Classifier(problems[0]), *measured(5000))).advice.verdict == "keep"
