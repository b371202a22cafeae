import numpy as np
import pytest
from scipy import optimize, stats

import cutwise
from cutwise import InputError


def normals(means, priors=None):
    return {
        "classes": [
            {"name": f"c{k}", "prior": prior, "distribution": {"family": "normal", "mean": mean, "sd": 1}}
            for k, (mean, prior) in enumerate(zip(means, priors or [1] * len(means), strict=True))
        ]
    }


def mixed(means, shares, count, rng):
    return rng.normal(rng.choice(means, count, p=shares))


@pytest.mark.parametrize("shares", [(0.7, 0.3), (1, 0), (0.2, 0.5, 0.3), (0.5, 0, 0.5), (0.998, 0.001, 0.001)])
def test_the_priors_are_the_most_likely_ones(shares):
    means = [0, 1.5, 5][: len(shares)]
    x = mixed(means, shares, 700, np.random.default_rng(0))
    densities = stats.norm.pdf(x[:, None], means)
    best = optimize.minimize(
        lambda p: p.sum() - np.log(densities @ p).mean(),
        np.ones(len(means)),
        bounds=[(1e-12, 2)] * len(means),
        tol=1e-14,
    ).x
    answer = cutwise.drift(normals(means, [0, *[1] * (len(means) - 1)]), x)
    assert list(answer.priors.values()) == pytest.approx(best, abs=1e-5)


def test_the_test_and_the_regret():
    x = mixed([0, 2], [0.6, 0.4], 500, np.random.default_rng(1))
    answer = cutwise.drift(normals([0, 2], [0.95, 0.05]), [*x, None])
    share = answer.priors["c1"]
    test = stats.kstest(x, lambda at: (1 - share) * stats.norm.cdf(at) + share * stats.norm.cdf(at, 2))
    assert dict(answer.goodness_of_fit) == pytest.approx({"statistic": test.statistic, "p_value": test.pvalue})
    old, new = (
        (1 - share) * stats.norm.sf(cut) + share * stats.norm.cdf(cut, 2) for cut in 1 + np.log([19, 1 / share - 1]) / 2
    )
    assert (answer.regret, answer.dropped) == (pytest.approx(old - new), 1)


@pytest.mark.parametrize(("count", "digits"), [(3, 6), (90, 6), (5000, 1), (5000, 6), (50_000, 6)])
def test_the_largest_gap_is_exact_at_any_size(count, digits):
    for seed in range(4):
        x = np.random.default_rng(seed).normal(2 * (np.arange(count) % 3 == 0), 1 + seed / 20).round(digits)
        answer = cutwise.drift(normals([0, 2]), x)
        expected = np.array(list(answer.priors.values())) @ stats.norm.cdf(np.sort(x), [[0], [2]])
        assert answer.goodness_of_fit.statistic == pytest.approx(stats.kstest(expected, "uniform").statistic)


def test_a_shifted_gauge_is_noticed():
    answer = cutwise.drift(normals([0, 4]), mixed([0.5, 4.5], [0.5, 0.5], 2000, np.random.default_rng(2)))
    assert "distribution_changed" in [warning.code for warning in answer.warnings]


@pytest.mark.parametrize("model", ["empirical", "normal"])
def test_a_small_training_set_is_no_drift(model):
    rng, labels = np.random.default_rng(3), np.arange(200) % 2
    covered = alarms = 0
    for _ in range(40):
        problem = cutwise.fit(rng.normal(2 * labels), labels, model=model, validation={"folds": 0}).problem
        answer = cutwise.drift(problem, mixed([0, 2], [0.8, 0.2], 3000, rng))
        covered += answer.intervals.priors["1"].lower < 0.2 < answer.intervals.priors["1"].upper
        alarms += answer.goodness_of_fit.p_value < 0.05
    assert covered >= 35
    assert alarms <= 4


def test_counts_are_compared_at_their_steps():
    classes = [{"name": str(mean), "distribution": {"family": "poisson", "mean": mean}} for mean in (1, 6)]
    rng = np.random.default_rng(4)
    answer = cutwise.drift({"classes": classes}, rng.poisson(rng.choice([1, 6], 30_000, p=[0.75, 0.25])))
    assert answer.priors["6"] == pytest.approx(0.25, abs=0.01)
    assert answer.goodness_of_fit.p_value > 0.05


def test_classes_that_cannot_be_told_apart_keep_their_priors():
    answer = cutwise.drift(normals([0, 0], [0.9, 0.1]), [0.1, -1, 2])
    assert answer.priors["c0"] == pytest.approx(0.9, abs=1e-3)
    assert dict(answer.intervals.priors["c0"]) == {"lower": 0, "upper": 1}


@pytest.mark.parametrize("count", [2, 3])
def test_several_features(count):
    rng = np.random.default_rng(5)
    centres, labels = np.array([[0, 0], [3, 1], [0, 4]]), np.arange(900) % count
    problem = cutwise.fit(rng.normal(centres[labels]), labels).problem
    today = rng.normal(centres[(rng.random(2000) < 0.2).astype(int)])
    answer = cutwise.drift(problem, today)
    assert answer.priors["1"] == pytest.approx(0.2, abs=0.03)
    assert answer.goodness_of_fit.p_value > 0.05
    assert cutwise.drift(problem, today * 2.5).goodness_of_fit.p_value < 0.01


def test_nothing_to_go_on_is_refused():
    with pytest.raises(InputError, match=r"^/observations: No observation is usable"):
        cutwise.drift(normals([0, 1]), [None])


def test_a_criterion_that_the_new_priors_put_out_of_reach_still_gives_them():
    problem = normals([0, 6]) | {"criterion": {"type": "f_beta", "positive": "c1"}}
    answer = cutwise.drift(problem, np.linspace(-2, 1, 50))
    assert (answer.priors["c1"], answer.solution, answer.warnings[-1].code) == (0, None, "no_solution")


@pytest.mark.parametrize("classes", [2, 3])
def test_features_with_few_values_alarm_only_when_they_change(classes):
    rng = np.random.default_rng(0)

    def draw(count, rate=2):
        labels = rng.integers(classes, size=count)
        return np.column_stack([rng.random(count) < 0.3 + 0.2 * labels, rng.poisson(rate + 2 * labels)]), labels

    for count in 300, 3000:
        problem = cutwise.fit(*draw(count), validation={"folds": 0}).problem
        assert cutwise.drift(problem, draw(3000)[0]).goodness_of_fit.p_value > 0.01
        assert cutwise.drift(problem, draw(3000, rate=6)[0]).goodness_of_fit.p_value < 0.01
