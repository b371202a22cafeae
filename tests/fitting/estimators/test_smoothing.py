import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.contract.reading import read_json
from cutwise.contract.writing import to_json

OFF = {"folds": 0}


def draw(laws, each, rng):
    return np.concatenate([law.rvs(each, random_state=rng) for law in laws]), np.repeat(range(len(laws)), each)


def test_it_costs_less_on_new_rows_than_the_samples_own_optimum():
    rng, laws = np.random.default_rng(0), [stats.lognorm(1), stats.lognorm(1, scale=4)]
    excess = dict.fromkeys(["auto", "empirical"], 0)
    for _ in range(40):
        values, labels = draw(laws, 100, rng)
        for model in excess:
            [cut] = cutwise.fit(values, labels, model=model, validation=OFF).solution.thresholds
            excess[model] += laws[0].sf(cut) + laws[1].cdf(cut) - 2 * laws[0].sf(2)
    assert excess["auto"] < 0.5 * excess["empirical"]


def test_it_also_does_where_a_good_gauge_finds_faults_on_both_sides():
    rng, true, costs = np.random.default_rng(0), np.linspace(-8, 8, 3201), {"auto": 0, "empirical": 0}
    mass, is_bad = stats.logistic.pdf(true) / 200, np.abs(true - 0.4) > 3.6
    for _ in range(8):
        parts = rng.choice(len(true), 3000, p=mass / mass.sum())
        readings = rng.normal(true[parts], 0.1)
        for model in costs:
            terms = {"classes": [0, 1], "costs": [[0, 1], [10, 0]], "order": ["1", "0", "1"], "validation": OFF}
            lower, upper = cutwise.fit(readings, 1 * is_bad[parts], model=model, **terms).solution.thresholds
            passed = stats.norm.cdf(upper, true, 0.1) - stats.norm.cdf(lower, true, 0.1)
            costs[model] += mass @ np.where(is_bad, 10 * passed, 1 - passed)
    assert costs["auto"] < costs["empirical"]


def test_it_finds_a_jump_as_sharply_as_the_rows_allow():
    values, labels = draw([stats.expon(), stats.expon(1)], 20_000, np.random.default_rng(1))
    assert cutwise.fit(values, labels, model="auto", validation=OFF).solution.thresholds == pytest.approx([1], abs=1e-3)


@pytest.mark.parametrize("each", [400, 4000])
def test_three_classes_get_a_problem_that_gives_their_rule(each):
    values, labels = draw([stats.norm(4), stats.norm(0), stats.norm(2)], each, np.random.default_rng(2))
    answer = cutwise.fit(values, labels, model="auto")
    assert answer.solution.thresholds == pytest.approx([1, 3], abs=3 / each**0.5)
    assert [region.action for region in answer.solution.regions] == ["1", "2", "0"]
    assert cutwise.solve(read_json(cutwise.Problem, to_json(answer.problem))) == answer.solution
    assert all(len(own.distribution.values) <= 2000 for own in answer.problem.classes)


@pytest.mark.parametrize(
    "terms",
    [
        {"abstain_cost": 0.2},
        {"criterion": {"type": "minimax"}},
        {"criterion": {"type": "mcc"}},
        {"criterion": {"type": "neyman_pearson", "class": "1", "max_error": 0.05}},
        {"criterion": {"type": "precision", "positive": "1", "min_precision": 0.9}},
    ],
    ids=str,
)
def test_any_criterion_comes_near_its_true_cutoff(terms):
    values, labels = draw([stats.norm(0), stats.norm(2)], 3000, np.random.default_rng(3))
    classes = [{"name": str(k), "distribution": {"family": "normal", "mean": 2 * k, "sd": 1}} for k in (0, 1)]
    true = cutwise.solve({"classes": classes, **terms}).thresholds
    answer = cutwise.fit(values, labels, model="auto", guarantee=False, validation=OFF, **terms)
    assert answer.solution.thresholds == pytest.approx(true, abs=0.08)


@pytest.mark.parametrize(
    ("values", "labels", "thresholds"),
    [
        ([1, 2], [0, 1], [1.5]),
        ([5, 5, 5], [0, 0, 1], []),
        ([1, 2, 3, 4, 11, 12, 13, 14], [0] * 4 + [1] * 4, [7.5]),
        ([0] * 50 + [1] * 50, [0] * 40 + [1] * 10 + [0] * 10 + [1] * 40, [0.5]),
        ([-1e90, 2, 3, 4, 5, 11, 12, 13, 14, 1e90], [0] * 5 + [1] * 5, [8]),
    ],
)
def test_awkward_samples(values, labels, thresholds):
    assert cutwise.fit(values, labels, model="auto").solution.thresholds == thresholds


@pytest.mark.parametrize("rises", [True, False])
def test_with_many_rows_it_finds_a_step_that_no_smooth_model_has(rises):
    rng = np.random.default_rng(4)
    values = rng.random(200_000)
    labels = rng.random(len(values)) < np.where((values > 0.37) == rises, 0.6, 0.1)
    assert cutwise.fit(values, labels, validation=OFF).solution.thresholds == pytest.approx([0.37], abs=5e-4)


def test_a_value_that_many_rows_share_speaks_for_itself():
    """The share of 1s creeps from 10% to 12%, jumps to 55% at the value 4, and stays there."""
    ones = np.array([100, 110, 110, 120, 550, 550, 550, 550])
    answer = cutwise.fit([*range(8)] * 2, np.repeat([0, 1], 8), weights=np.append(1000 - ones, ones))
    assert answer.solution.thresholds == [3.5]


@pytest.mark.parametrize("seed", range(12))
def test_any_sample_gives_a_rule_and_intervals(seed):
    rng = np.random.default_rng(seed)
    classes, count = 2 + seed % 3, int(rng.choice([12, 60, 3000]))
    labels = np.arange(count) % classes
    values = (rng.standard_cauchy(count) + labels * rng.choice([0, 1, 1000])).round(rng.choice([-1, 0, 8]))
    weights = rng.integers(1, 10 ** rng.choice([1, 9]), count)
    answer = cutwise.fit(values * 10.0 ** rng.choice([-90, 0, 80]), labels, weights=weights, bootstrap=100)
    assert answer.solution.error_rate <= 1 - max(answer.solution.priors.values()) + 1e-9
    for bounds in answer.intervals.error_areas.values():
        assert 0 <= bounds.lower <= bounds.upper <= 1 + 1e-12


@pytest.mark.parametrize("plan", [{"folds": 5}, {"holdout": 0.9}])
@pytest.mark.parametrize("shift", [0, 0.5, 1, 1.5])
def test_refits_of_a_form_settled_on_many_rows_reach_the_bayes_error(shift, plan):
    labels = np.arange(24_000) % 2
    values = np.random.default_rng(0).random(len(labels)) + shift * labels
    error = max(1 - shift, 0) / 2
    chance = 3 * np.sqrt(error * (1 - error) / len(labels))
    assert cutwise.fit(values, labels, validation=plan).validation.error_rate == pytest.approx(error, abs=chance + 1e-3)


def test_a_score_settled_on_many_rows_is_refitted_in_its_own_form():
    labels = np.arange(24_000) % 2
    values = np.random.default_rng(0).normal(size=(len(labels), 2)) * (1 + labels[:, None])
    # The best rule is a circle, and each class's squared radius is exponential.
    squared = 8 / 3 * np.log(4)
    error = (np.exp(-squared / 2) + 1 - np.exp(-squared / 8)) / 2
    assert cutwise.fit(values, labels).validation.error_rate == pytest.approx(error, abs=0.01)
