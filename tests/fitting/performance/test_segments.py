import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.fitting.performance.assess import performance
from tests.fitting.performance.recorded import classes, history, parts

ABROAD = [[0, 2], [90, 0]]
SEGMENTS = np.resize(np.array(["home", "abroad"], dtype=object), 6000)


def by_segment(**changes):
    segments = [{"name": "home", "classes": classes()}, {"name": "abroad", "classes": classes(), "costs": ABROAD}]
    terms = {"actions": ["ship", "scrap"], "costs": [[0, 2], [18, 0]]}
    return cutwise.Classifier({"segments": segments} | terms | changes)


def test_each_segment_is_priced_by_its_own_costs_however_it_was_spelt():
    x, labels, sent = [0, 0, 0, 0, 0], ["bad", "good", "bad", None, "bad"], ["home", "home", "ABROAD", "abroad", "mars"]
    answer = performance(history(rule := by_segment(), x, labels, segments=sent))
    assert {name: own.expected_cost for name, own in answer.segments.items()} == {"home": 9, "abroad": 90}
    assert answer.expected_cost == pytest.approx((18 + 2 * 90) / 4)
    assert answer.segments["abroad"].promised_cost == rule.solution.segments["abroad"].expected_cost


def test_only_the_segment_that_shifted_is_moved():
    rule, (x, labels) = by_segment(), parts(6000)
    assert performance(history(rule, x, labels, segments=SEGMENTS)).advice.verdict == "keep"
    answer = performance(history(rule, x + (SEGMENTS == "abroad"), labels, segments=SEGMENTS))
    new = {name: own.thresholds[0] for name, own in answer.advice.solution.segments.items()}
    assert new == pytest.approx({"home": 1.5, "abroad": 2.5 - np.log(5) / 3}, abs=0.3)
    assert {each.name: each.costs for each in answer.advice.problem.segments} == {"home": None, "abroad": ABROAD}
    assert set(answer.drift.segments) == {"home", "abroad"}


def test_a_segment_whose_scrap_is_never_examined_is_not_moved_on_a_guess():
    x, labels = parts(6000, shift=1)
    known = (SEGMENTS == "home") | (x < 0.9)
    answer = performance(history(by_segment(), x, np.where(known, labels, None), segments=SEGMENTS))
    assert (answer.advice.verdict, "'abroad'" in answer.advice.detail) == ("too_few", True)
    assert answer.segments["abroad"].expected_cost is None


def test_a_segments_limit_is_watched_and_kept():
    limits = [{"action": "scrap", "segment": "abroad", "max": 0.3}]
    rule, (x, labels) = by_segment(criterion={"type": "expected_utility", "limits": limits}), parts(6000, shift=1)
    answer = performance(history(rule, x, labels, segments=SEGMENTS))
    assert "limit_broken" in [warning.code for warning in answer.warnings]
    assert answer.advice.problem.criterion == rule.problem.criterion


@pytest.mark.parametrize("context", [("segments",), ("stakes",), ("segments", "stakes")])
def test_a_move_guarantees_the_limit_that_was_asked_for(context):
    known = {"segments": SEGMENTS, "stakes": np.random.default_rng(0).lognormal(0, 0.5, 6000)}
    known = {name: known[name] for name in context}
    terms = {"classes": ["good", "bad"], "actions": ["ship", "scrap"], "costs": [[0, 2], [90, 0]]}
    terms |= {"criterion": {"type": "expected_utility", "limits": [{"action": "scrap", "max": 0.12}]}}
    terms |= {"costs_per_stake": [[0, 0], [9, 0]]} if "stakes" in context else {}
    rule = cutwise.fit(*parts(6000), **known, **terms, validation={"folds": 0}).classifier
    x, labels = parts(6000, seed=1, shift=-1.5)
    moved = performance(history(rule, x, labels, **known)).advice.problem
    assert [limit.max for limit in moved.limits] == [0.12]
    scrapped = (cutwise.Classifier(moved).predict(x, **known) == "scrap").sum()
    assert 0.01 < stats.binom.cdf(scrapped, 6000, 0.12) <= 0.05


def test_segments_that_all_have_their_own_costs_are_moved():
    segments = [{"name": name, "classes": classes(), "costs": ABROAD} for name in ("home", "abroad")]
    rule = by_segment(segments=segments, costs=None)
    assert performance(history(rule, *parts(6000, shift=1), segments=SEGMENTS)).advice.verdict == "move"


@pytest.mark.parametrize(
    ("limit", "has_outcomes"),
    [
        ({"action": "scrap", "max": 0.2}, False),
        ({"action": "scrap", "max_gap": 0.02}, False),
        ({"action": "scrap", "given_class": "good", "max_gap": 0.02}, True),
    ],
)
@pytest.mark.parametrize("shift", [0, 1])
def test_a_broken_cap_or_gap_is_named(limit, has_outcomes, shift):
    rule, (x, labels) = by_segment(criterion={"type": "expected_utility", "limits": [limit]}), parts(6000)
    labels = labels if has_outcomes else [None] * len(x)
    answer = performance(history(rule, x + shift * (SEGMENTS == "abroad"), labels, segments=SEGMENTS))
    assert ("limit_broken" in [warning.code for warning in answer.warnings]) == bool(shift)
