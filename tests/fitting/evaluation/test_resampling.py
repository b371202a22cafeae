import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.contract.reading import read
from cutwise.contract.writing import to_json
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.evaluation.pruned_bootstrap import pruned_bootstrap
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import watched_by
from cutwise.fitting.request import FitRequest
from cutwise.fitting.solving.empirical import unbinned

OFF = {"folds": 0}
TERMS = [
    (2, {"order": ["0", "1"]}),
    (2, {"order": ["0", "abstain", "1"], "abstain_cost": 0.31, "priors": {"0": 0.47, "1": 0.53}}),
    (2, {"order": ["0", "1"], "criterion": {"type": "neyman_pearson", "class": "1", "max_error": 0.2}}),
    (2, {"order": ["0", "1"], "criterion": {"type": "f_beta", "positive": "1"}}),
    (2, {"order": ["1", "0"]}),
    (2, {"order": ["0", "1", "0"]}),
    (2, {"order": ["0", "abstain", "1"], "abstain_cost": 0.5}),
    (2, {"order": ["0", "1"], "criterion": {"type": "mcc"}}),
    (2, {"order": ["0", "1"], "criterion": {"type": "equal_error"}}),
    (2, {"order": ["0", "1"], "criterion": {"type": "closest_top_left"}}),
    (2, {"order": ["0", "1"], "criterion": {"type": "expected_utility", "limits": [{"action": "1", "max": 0.3}]}}),
    (3, {"order": ["0", "1", "2"]}),
    (3, {"order": ["0", "1", "2"], "priors": {"0": 0.3, "1": 0.33, "2": 0.37}}),
]


def rows(count, classes=2, seed=0):
    labels = np.arange(count) % classes
    return np.random.default_rng(seed).normal(size=count) + labels, labels


def pruned(learner, count, rng):
    merged, pruner = unbinned(learner.rows.samples), learner.template.pruner(learner.rows.sizes)
    return [refit[:2] for refit in pruned_bootstrap(merged, learner.template.compiled, pruner, count, rng)]


class NoChance:
    """Deals every block its expected share, so that the resample is the sample itself."""

    def binomial(self, count, share):
        return np.rint(count * share)


@pytest.mark.parametrize(("classes", "terms"), TERMS, ids=str)
def test_the_pruned_bootstrap_ends_at_the_rule_that_the_search_finds(classes, terms):
    """Few rows, coarse values and classes that are alike make ties of every kind."""
    for seed in range(40):
        values, labels = rows(classes * (2 + seed**2 // 20), classes, seed)
        values = (values - labels * (seed % 2)).round(seed % 3) * (seed > 0)
        learner = Learner.of(read(FitRequest, {"values": values, "labels": labels, "model": "empirical", **terms}))
        expected = learner.refit(learner.rows)
        for rule, confusion in pruned(learner, 2, NoChance()):
            assert rule == expected.rule
            assert confusion == pytest.approx(expected.confusion)


def test_the_pruned_bootstrap_draws_what_whole_resamples_draw():
    values, labels = rows(60)
    learner = Learner.of(
        read(FitRequest, {"values": values, "labels": labels, "model": "empirical", "order": ["0", "1"]})
    )
    rng, samples = np.random.default_rng(1), learner.rows.samples
    whole = [learner.refit(learner.rows.holding(each.resample(rng) for each in samples))[:2] for _ in range(800)]
    drawn = pruned(learner, 6000, rng)
    for measure in (lambda rule, _: [*rule.thresholds, 99][0]), (lambda _, confusion: confusion.trace().round(9)):
        assert stats.ks_2samp(*([measure(*each) for each in draws] for draws in (whole, drawn))).pvalue > 0.01


def test_two_normals_threshold_interval_is_as_wide_as_theory_says():
    values, labels = rows(2000)
    answer = cutwise.fit(values + labels, labels, model="normal", order=["0", "1"], bootstrap=400, validation=OFF)
    [bounds] = answer.intervals.thresholds
    # At one sd from both means, the crossing is insensitive to the two sds.
    assert bounds.upper - bounds.lower == pytest.approx(2 * 1.96 / np.sqrt(2000), rel=0.15)


def test_the_interval_for_a_samples_utility_is_not_flattered_by_the_choice_of_cutoff():
    truth, held = -stats.norm.cdf(-0.5), 0
    for seed in range(100):
        bounds = cutwise.fit(
            *rows(60, seed=seed), model="empirical", bootstrap=200, validation=OFF
        ).intervals.expected_utility
        held += bounds.lower <= truth <= bounds.upper
    assert held >= 90


def test_a_resample_that_loses_the_threshold_lies_beyond_the_data():
    values, labels = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], [0, 0, 1, 0, 0, 0, 1, 0, 0, 1]
    for sign in (1, -1):
        [bounds] = cutwise.fit(np.multiply(values, sign), labels, model="empirical", bootstrap=500).intervals.thresholds
        assert [bounds.lower is None, bounds.upper is None][::sign] == [False, True]


def test_the_seed_decides_the_answer():
    first, again, other = (to_json(cutwise.fit(*rows(200), bootstrap=50, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_validation_is_on_rows_that_the_fit_did_not_see():
    rng = np.random.default_rng(2)
    answer = cutwise.fit(rng.normal(size=1000), np.arange(1000) % 2, model="empirical", order="free")
    assert answer.solution.error_rate == 0
    assert (answer.validation.n, answer.validation.error_rate) == (1000, pytest.approx(0.5, abs=0.06))


def test_a_holdout_takes_its_share_of_each_class():
    answer = cutwise.fit(np.arange(120), np.arange(120) >= 100, validation={"holdout": 0.3})
    tested = {name: sum(row.values()) for name, row in answer.validation.confusion_counts.items()}
    assert (tested, answer.counts) == ({"false": 30, "true": 6}, {"false": 100, "true": 20})


@pytest.mark.parametrize("weights", [None, [3, 1, 40, 6], [0.5, 2.25, 1, 7], [1e12, 3e11, 5, 1]])
def test_folds_deal_every_row_once(weights):
    sample = Sample(np.arange(4.0), weights and np.array(weights, dtype=float))
    sizes = [sample.units // 2, sample.units - sample.units // 2]
    dealt = sample.parts(sizes, np.random.default_rng(0))
    for parts in [part.sample for part in dealt], *([part.sample, sample.without(part)] for part in dealt):
        total = sum(np.bincount(part.values.astype(int), part.weights, 4) for part in parts)
        assert total == pytest.approx(sample.counts)


def test_every_step_is_reported():
    steps = []
    with watched_by(lambda done, total: steps.append((done, total))):
        cutwise.fit(*rows(50), bootstrap=4, level=0.6)
    assert steps == [(done, 30) for done in range(1, 31)]
