import math

import numpy as np
import pytest
from scipy import stats

import cutwise
from tests.decision.random_problems import normal, problem, sample

TWO = problem(normal(0), normal(2))


def cost(cut, prior=0.5, miss=1, mean=2):
    return prior * stats.norm.sf(cut) + (1 - prior) * miss * stats.norm.cdf(cut, mean)


@pytest.mark.parametrize(
    ("pointer", "value", "cut", "changed"),
    [
        ("/classes/0/prior", 0.9, 1 + math.log(9) / 2, {"prior": 0.9}),
        ("/costs/1/0", 5, 1 - math.log(5) / 2, {"miss": 5}),
        ("/costs/b/a", 5, 1 - math.log(5) / 2, {"miss": 5}),
        ("/classes/1/distribution/mean", 3, 1.5, {"mean": 3}),
    ],
)
def test_a_sweep_solves_again(pointer, value, cut, changed):
    (point,) = cutwise.sensitivity(TWO, [{"pointer": pointer, "values": [value]}]).sweeps[0].points
    assert point.thresholds == pytest.approx([cut])
    assert point.expected_utility == pytest.approx(-cost(cut, **changed))
    assert point.regret == pytest.approx(cost(1, **changed) - cost(cut, **changed))


def test_default_sweeps_come_in_order_of_regret_and_can_be_repeated():
    posed = problem(normal(0), normal(2), normal(5), abstain_cost=0.3, costs=[[0, 1, 1], [9, 0, 1], [1, 1, 0]])
    sweeps = cutwise.sensitivity(posed).sweeps
    regrets = [max(point.regret for point in sweep.points) for sweep in sweeps]
    assert len(sweeps) == 3 + 9 + 1
    assert regrets == sorted(regrets, reverse=True)
    vary = [{"pointer": sweep.pointer, "values": [point.value for point in sweep.points]} for sweep in sweeps]
    assert cutwise.sensitivity(posed, vary).sweeps == sweeps


def test_a_plateau_ends_at_one_percent_of_the_value_of_observing():
    (plateau,) = cutwise.sensitivity(TWO, []).plateaus
    assert plateau.lower < 1 < plateau.upper
    assert [cost(plateau.lower), cost(plateau.upper)] == pytest.approx(
        [cost(1) + 0.01 * (0.5 - cost(1))] * 2, abs=1e-13
    )


@pytest.mark.parametrize(
    "criterion",
    [
        {"type": "neyman_pearson", "class": "b", "max_error": 0.02},
        {"type": "rule_in_out", "positive": "b", "min_sensitivity": 0.98, "min_specificity": 0.95},
        {"type": "expected_utility", "limits": [{"class": "b", "action": "a", "max": 0.01}]},
        {"type": "expected_utility", "limits": [{"class": "b", "given_action": "a", "max": 0.04011}]},
    ],
)
def test_a_plateau_ends_where_a_limit_would_break(criterion):
    answer = cutwise.sensitivity(TWO | {"criterion": criterion}, [])
    cut, plateau = answer.thresholds[0], answer.plateaus[0]
    assert cut == pytest.approx(stats.norm.ppf(0.02, 2), abs=0.01)
    assert plateau.upper == pytest.approx(cut, abs=1e-7)
    assert plateau.lower < cut - 1e-3


def test_a_limit_with_room_leaves_the_plateau_that_room():
    limits = [{"action": "a", "given_class": "b", "max": 0.17}]
    (plateau,) = cutwise.sensitivity(TWO | {"criterion": {"type": "expected_utility", "limits": limits}}, []).plateaus
    assert cost(plateau.lower) == pytest.approx(cost(1) + 0.01 * (0.5 - cost(1)))
    assert plateau.upper == pytest.approx(stats.norm.ppf(0.17, 2))


def test_a_plateau_keeps_the_margin_of_a_guarantee():
    x = np.random.default_rng(0).normal([[0], [2]], 1, (2, 300)).ravel()
    limits = [{"action": "a", "given_class": "b", "max": 0.05}]
    fit = cutwise.fit(x, ["a"] * 300 + ["b"] * 300, model="normal", criterion=cutwise.ExpectedUtility(limits=limits))
    assert cutwise.sensitivity(fit.problem, []).plateaus[0].upper == pytest.approx(fit.solution.thresholds[0])


def test_a_plateau_does_not_run_from_youdens_cutoff_to_the_cheapest():
    posed = TWO | {"costs": [[0, 1], [9, 0]], "criterion": {"type": "youden"}}
    (plateau,) = cutwise.sensitivity(posed, []).plateaus
    own, room = cost(1, miss=9), 0.01 * (cost(1, miss=9) - 0.5)
    assert [cost(plateau.lower, miss=9), cost(plateau.upper, miss=9)] == pytest.approx([own - room, own + room])


def test_a_plateau_on_samples_ends_at_the_values_that_matter():
    (plateau,) = cutwise.sensitivity(problem(sample([1, 2, 3], [500, 500, 1]), sample([6, 9])), []).plateaus
    assert (plateau.lower, plateau.upper) == (2, 6)


@pytest.mark.parametrize(
    ("pointer", "value", "place"),
    [
        ("/classes/2/prior", 0.5, "/vary/0/pointer"),
        ("/classes/0/name", 1, "/vary/0/pointer"),
        ("/utilities/0/0", 1, "/vary/0/pointer"),
        ("", 1, "/vary/0/pointer"),
        ("/classes/0/prior", 2, "/vary/0/values/0"),
        ("/classes/0/distribution/sd", -1, "/vary/0/values/0"),
    ],
)
def test_refusal(pointer, value, place):
    with pytest.raises(cutwise.InputError) as caught:
        cutwise.sensitivity(TWO, [{"pointer": pointer, "values": [value]}])
    assert caught.value.faults[0].pointer == place


MISSES = {"type": "expected_utility", "limits": [{"action": "a", "given_class": "b", "max": 0.1}]}
GREY_ZONE = {"type": "rule_in_out", "positive": "b", "min_sensitivity": 0.9, "min_specificity": 0.9}


@pytest.mark.parametrize(
    ("purpose", "pointer", "value", "cuts"),
    [
        (MISSES, "/costs/b/a", 20, [1 - math.log(20) / 2]),
        (MISSES, "/costs/a/b", 20, [0.5]),
        (MISSES, "/criterion/chosen_for/limits/0/max", 0.15, [stats.norm.ppf(stats.norm.cdf(0.5, 2) + 0.05, 2)]),
        (MISSES, "/criterion/thresholds/0", 0.7, [0.7]),
        ({"type": "neyman_pearson", "class": "b", "max_error": 0.1}, "/classes/1/distribution/mean", 3, [1.5]),
        (GREY_ZONE, "/classes/1/distribution/mean", 2.5, [1, 1.6]),
        (None, "/costs/b/a", 20, [0.5]),
    ],
)
def test_guaranteed_cutoffs_move_and_keep_their_margins(purpose, pointer, value, cuts):
    rule = ([0.5, 1.6], ["a", "abstain", "b"]) if purpose is GREY_ZONE else ([0.5], ["a", "b"])
    fixed = {"type": "fixed", "thresholds": rule[0], "actions": rule[1], "chosen_for": purpose}
    (sweep,) = cutwise.sensitivity(TWO | {"criterion": fixed}, [{"pointer": pointer, "values": [value]}]).sweeps
    assert sweep.points[0].thresholds == pytest.approx(cuts)


def test_a_guaranteed_fit_is_its_own_best_rule_while_nothing_changes():
    rng = np.random.default_rng(0)
    labels = rng.random(300) < 0.3
    criterion = {"type": "neyman_pearson", "class": "true", "max_error": 0.2}
    fitted = cutwise.fit(
        np.round(rng.normal(2.0 * labels), 1), labels, criterion=criterion, model="empirical", guarantee=True
    )
    assert {point.regret for sweep in cutwise.sensitivity(fitted.problem).sweeps for point in sweep.points} == {0}
