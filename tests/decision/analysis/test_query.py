from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import cutwise
from tests.decision.random_problems import KINDS, normal, problem, random_case, sample, seeds

ON_0_TO_10 = {"truncate": {"lower": 0, "upper": 10}}
CLASSIFIER = problem(
    *(normal(*each) | ON_0_TO_10 for each in [(2, 1), (5, 2), (8, 1)]),
    criterion={"type": "fixed", "thresholds": [3, 7], "actions": ["a", "b", "c"]},
)


def test_the_published_classifier_network():
    assert cutwise.query(CLASSIFIER, {"class": "a"}).beliefs.action["a"] == pytest.approx(0.838, abs=1e-3)
    assert cutwise.query(CLASSIFIER, {"observation": {"lower": 2, "upper": 3}}).beliefs.class_["a"] == pytest.approx(
        0.79, abs=2e-3
    )
    assert cutwise.query(CLASSIFIER, {"action": "a"}).beliefs.result["correct"] == pytest.approx(0.845, abs=1e-3)
    errors = cutwise.query(CLASSIFIER, {"result": "error"}, edges=range(11))
    assert set(np.argsort(errors.histogram.probabilities)[-2:]) == {3, 6}
    assert max(errors.beliefs.class_, key=errors.beliefs.class_.get) == "b"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", seeds(3))
def test_evidence_is_bayes_rule_on_the_cells(kind, seed):
    case = random_case(kind, seed, scale=1.0)
    solution = cutwise.solve(case.problem)
    cuts = np.unique([1.1, 6.1, *(cut for cut in solution.thresholds if 1.1 < cut < 6.1)])
    taken = [solution.regions[np.searchsorted(solution.thresholds, cut, side="right")].action for cut in cuts[:-1]]
    wrong = np.array([[action not in (name, "abstain") for action in taken] for name in solution.classes])
    joint = case.priors[:, None] * np.diff(case.below(cuts)) * wrong
    evidence = {"result": "error", "observation": {"lower": 1.1, "upper": 6.1}}
    if joint.sum() < 1e-9:
        # Too little for the oracle's differences: it must be refused, or as unlikely.
        with suppress(cutwise.InputError):
            assert cutwise.query(case.problem, evidence).probability < 2e-9
        return
    answer = cutwise.query(case.problem, evidence)
    classes = joint.sum(axis=1) / joint.sum()
    assert answer.probability == pytest.approx(joint.sum())
    assert list(answer.beliefs.class_.values()) == pytest.approx(classes)
    assert list(answer.action_utilities.values()) == pytest.approx(-classes @ case.costs)


def test_an_exact_reading_has_a_probability_only_if_it_is_a_count():
    counts = cutwise.query(problem(*({"family": "poisson", "mean": mean} for mean in (2, 6))), {"observation": 3})
    assert counts.probability == pytest.approx(stats.poisson.pmf(3, [2, 6]).mean())
    far = cutwise.query(problem(normal(0), normal(0.01)), {"observation": 100})
    assert far.probability is None
    assert far.beliefs.class_["b"] == pytest.approx(1 / (1 + np.exp(0.00005 - 1)))


@pytest.mark.parametrize(
    "posed",
    [
        CLASSIFIER,
        problem(normal(1e9), normal(1e9 + 2)),
        problem(normal(0, 1e-12), normal(0, 3e-12)),
        problem(sample([7]), sample([7])),
    ],
)
def test_the_default_bins_hold_nearly_everything(posed):
    histogram = cutwise.query(posed).histogram
    assert len(histogram.edges) < 40
    assert sum(histogram.probabilities) > 0.998


def test_impossible_evidence_is_refused():
    with pytest.raises(cutwise.InputError, match="/evidence"):
        cutwise.query(CLASSIFIER, {"class": "a", "action": "a", "result": "error"})


def test_a_case_is_named_by_its_categories_and_grades():
    score = {"type": "linear", "weights": [1, 2, 0.5], "offset": 0}
    text = {"categories": {"site": ["north", "south"]}, "grades": {"stain": ["low", "high"]}}
    staining = problem(normal(0), normal(2), features=["x", "site", "stain"], score=score, **text)
    for case in {"x": -1.5, "site": "South", "stain": "high"}, [-1.5, "south", "high"]:
        # The score is -1.5 + 2 + 0.5 * 2, at which the log likelihood ratio is 1.
        assert cutwise.query(staining, {"observation": case}).beliefs.class_["b"] == pytest.approx(
            stats.logistic.cdf(1)
        )
    for case, pointer in (
        ([0, "east", "low"], "/1"),
        ({"x": 0, "site": "north"}, "/stain"),
        (["<1", "north", "low"], ""),
    ):
        with pytest.raises(cutwise.InputError) as caught:
            cutwise.query(staining, {"observation": case})
        assert caught.value.faults[0].pointer == f"/evidence/observation{pointer}"
        assert "null" not in str(caught.value)
