import numpy as np
import pytest
from scipy.stats import mannwhitneyu

import cutwise
from cutwise.contract.reading import read
from cutwise.fitting.data.splits import ValidationPlan
from cutwise.fitting.learner import Learner
from cutwise.fitting.request import FitRequest


class NoChance:
    """Deals every point its expected share, so that the resample is the sample itself."""

    def multinomial(self, total, shares, count):
        return np.tile(np.rint(total * shares), (count, 1))


def fitted(count, classes=2, **terms):
    labels = np.arange(count) % classes
    values = np.random.default_rng(count).normal(size=count) + 1.5 * labels
    estimate, _, learner = Learner.of(read(FitRequest, {"values": values, "labels": labels, **terms})).fit()
    return estimate, learner


@pytest.mark.parametrize("count", [90, 6000])
@pytest.mark.parametrize(
    ("classes", "terms"), [(2, {}), (3, {}), (2, {"abstain_cost": 0.3}), (2, {"criterion": {"type": "mcc"}})], ids=str
)
def test_the_sample_itself_gets_the_rule_of_the_fit(count, classes, terms):
    estimate, learner = fitted(count, classes, **terms)
    expected = learner.refit(learner.rows)
    for refit in estimate.in_resamples(3, learner.template, NoChance()):
        assert refit.rule == expected.rule
        assert refit.confusion == pytest.approx(expected.confusion)


def test_its_cutoffs_spread_as_those_of_whole_refits_do():
    estimate, learner = fitted(300)
    rng, rows = np.random.default_rng(0), learner.rows
    whole = [learner.refit(rows.holding(each.resample(rng) for each in rows.samples)) for _ in range(300)]
    stepped = estimate.in_resamples(2000, learner.template, rng)
    expected, found = (np.array([refit.rule.thresholds for refit in refits]) for refits in (whole, stepped))
    assert found.std() == pytest.approx(expected.std(), rel=0.2)
    assert found.mean() == pytest.approx(expected.mean(), abs=expected.std() / 2)


def fold_cutoffs(learner):
    """Those that follow from the fit to all the rows, and those of fits to the training rows alone."""
    partitions = [ValidationPlan().split(learner.rows, np.random.default_rng(seed)) for seed in range(4)]
    whole = [learner.refit(training) for each in partitions for training, _ in each]
    derived = list(learner.fitted.in_folds(partitions, learner.template))
    return (np.array([refit.rule.thresholds for refit in refits]).ravel() for refits in (derived, whole))


@pytest.mark.parametrize(
    "terms",
    [{}, {"classes": 3}, {"order": "free"}, {"weights": np.arange(300) % 7 + 0.5}, {"clusters": np.arange(300) // 3}],
    ids=lambda terms: "".join(terms),
)
def test_each_fold_cuts_where_a_fit_to_its_own_rows_does(terms):
    derived, whole = fold_cutoffs(fitted(300, **terms)[1])
    assert np.abs(derived - whole).mean() < 0.02
    assert np.corrcoef(derived, whole)[0, 1] > 0.9


def test_a_fold_does_not_know_how_far_its_test_rows_reach():
    values, labels = [*np.linspace(0, 2, 200), 1.001, *np.linspace(1.5, 3, 60)], [0] * 200 + [1] * 61
    request = read(FitRequest, {"values": values, "labels": labels, "costs": {0: {1: 1}, 1: {0: 100}}})
    derived, whole = fold_cutoffs(Learner.of(request).fit()[2])
    assert (derived > 1.001).tolist() == (whole > 1.001).tolist()
    assert (derived > 1.001).sum() == 4


@pytest.mark.parametrize(("shift", "count", "is_stepped"), [(0, 60, False), (1.5, 60, True), (0, 200, True)])
def test_folds_of_few_rows_that_may_be_noise_are_fitted_from_the_start(shift, count, is_stepped):
    labels = np.arange(count) % 2
    values = np.random.default_rng(0).normal(size=count) + shift * labels
    estimate, _, learner = Learner.of(read(FitRequest, {"values": values, "labels": labels})).fit()
    each, statistic = count / 2, mannwhitneyu(values[::2], values[1::2]).statistic
    assert estimate.separation == pytest.approx(abs(statistic - each**2 / 2) / (each**2 * count / 12) ** 0.5)
    partition = ValidationPlan().split(learner.rows, np.random.default_rng(0))
    assert (estimate.in_folds([partition], learner.template) is not None) == is_stepped


def test_the_cost_at_a_hard_edge_lies_in_the_folds_interval():
    rng, labels, held = np.random.default_rng(0), np.repeat([0, 1], [30, 60]), []
    for _ in range(50):
        fit = cutwise.fit(labels - rng.exponential(1, 90), labels, costs={0: {1: 20}, 1: {0: 1}})
        [cut] = fit.solution.thresholds or [np.inf]
        cost = 20 / 3 * (1 - np.exp(min(cut, 0))) + 2 / 3 * np.exp(min(cut - 1, 0))
        bounds = fit.validation.intervals.expected_cost
        held.append(bounds.lower <= cost <= bounds.upper)
    assert np.mean(held) >= 0.93
