"""Rules in sentences, and cutoffs in few digits."""

import numpy as np
import pytest
from scipy.stats import norm

import cutwise
from cutwise.contract.models import Bounds
from cutwise.decision.cutoffs import Cutoffs
from cutwise.decision.wording import cost_sentence, cutoffs_of, summary


@pytest.mark.parametrize(
    ("threshold", "rows", "text"),
    [
        (0.2 / 2 + 0.21 / 2, [0, 0.2, 0.21, 2], "0.205"),
        (-0.3 / 2 + 0.31 / 2, [-0.3, 0.31], "0.005"),
        (2.5, [1, 4], "2.5"),
        (123.456789012345678, [0, 123, 124, 200], "123.5"),
        (123.0000123456789012, [0, 123, 124, 200], "123.1"),
        (np.nextafter(0.2, 1), [0, 0.2, 0.3, 20], "0.21"),
        (0.1 + 0.2, [0.3, 0.1 + 0.2], "just above 0.3"),
        (1.2345678901234e-17, [-1, 1], "0"),
        (1e7 + np.pi / 1e4, [1e7, 1e7 + 0.0003, 1e7 + 0.0004, 1e7 + 1], "10000000.00032"),
    ],
)
def test_a_cutoff_is_short(threshold, rows, text):
    assert Cutoffs.among([threshold], [np.array(rows, dtype=float)])(threshold) == text


@pytest.mark.parametrize("are_all", [True, False])
def test_no_row_changes_sides(are_all):
    rng = np.random.default_rng(0)
    for _ in range(100):
        typed = rng.normal(rng.choice([0, 1e6]), 1, 30).round(rng.integers(17))
        rows = np.unique(typed * 10.0 ** rng.choice([0, 0, -200, 30]))
        anywhere = rng.uniform(rows[0], rows[-1], 5)
        cuts = np.unique([*rows, *np.nextafter(rows, np.inf), *(rows[1:] / 2 + rows[:-1] / 2), *anywhere]).tolist()
        write = Cutoffs.among(cuts, [rows[::2], rows[1::2]], are_all=are_all)
        assert (rows.searchsorted([write.short(cut) for cut in cuts]) == rows.searchsorted(cuts)).all()


def _problem(mean=0, sd=1, **terms):
    classes = [
        {"name": name, "prior": prior, "distribution": {"family": "normal", "mean": mean + at * sd, "sd": sd}}
        for name, prior, at in [("good", 0.8, 0), ("bad", 0.2, 2)]
    ]
    return cutwise.Problem(classes=classes, **terms)


def _summary(problem):
    solution = cutwise.solve(problem)
    return summary(problem, solution, cutoffs_of(problem, solution))


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (1e7, 0.01), (0, 1e-9)])
def test_on_densities_a_written_cutoff_moves_under_a_case_in_a_million(mean, sd):
    solution = cutwise.solve(problem := _problem(mean, sd))
    [threshold] = solution.thresholds
    text = cutoffs_of(problem, solution)(threshold)
    assert len(text) <= len(repr(threshold))
    assert abs(norm.cdf(float(text), mean, sd) - norm.cdf(threshold, mean, sd)) < 1e-6


def test_a_summary_states_the_rule_its_cost_and_equal_costs():
    cut = 1 + np.log(4) / 2
    cost = 0.8 * norm.sf(cut) + 0.2 * norm.cdf(cut - 2)
    assert _summary(_problem(features=["width"])) == [
        f"Choose 'good' if width is below {cut:.6f}, and 'bad' if it is {cut:.6f} or above.",
        f"On average it costs {cost:.3f} per case, against 0.2 without measuring.",
        "No costs were given, so every mistake is taken to cost 1.",
    ]
    rule, _cost = _summary(_problem(costs=[[0, 1], [0, 1]]))
    assert rule == "Choose 'good' whatever the reading is."


def test_gains_are_not_told_as_negative_costs():
    told = cost_sentence("Here", -12000.4, -12000.1, Bounds(lower=-12001, upper=-11999), 0.9)
    assert (
        told == "Here it earns 12,000.4 per case (90% interval 11,999 to 12,001), against 12,000.1 without measuring."
    )


@pytest.mark.parametrize("model", ["auto", "empirical", "normal"])
def test_a_fit_writes_a_cutoff_that_leaves_all_its_rows_in_place(model):
    rng = np.random.default_rng(1)
    labels = rng.integers(2, size=30_000)
    rows = rng.normal(labels, 1)
    fitted = cutwise.fit(rows, labels, model=model, order="auto", validation={"folds": 0})
    [threshold] = fitted.solution.thresholds
    text = fitted.cutoffs(threshold)
    assert len(text) < 12
    assert f"below {text}," in fitted.summary()[0]
    assert ((rows < float(text)) == (rows < threshold)).all()


REVIEWS = {"actions": ["approve", "review"], "costs": [[0, 2], [100, 2]]}
PAYERS = [
    {"name": name, "prior": prior, "distribution": {"family": "normal", "mean": mean, "sd": 1}}
    for name, prior, mean in (("honest", 0.9, 0), ("fraud", 0.1, 2))
]


@pytest.mark.parametrize(
    ("limit", "is_broken"),
    [
        ({"action": "review", "max": 0.05}, True),
        ({"action": "review", "class": "honest", "max": 0.89}, True),
        ({"action": "review", "class": "honest", "max": 0.91}, False),
        ({"action": "approve", "given_class": "fraud", "max": 0.05}, False),
    ],
)
def test_a_capped_rule_is_not_set_against_an_action_that_the_cap_forbids(limit, is_broken):
    problem = cutwise.Problem(classes=PAYERS, criterion={"type": "expected_utility", "limits": [limit]}, **REVIEWS)
    tested = cutwise.validate(problem, [0, 0, 1, 3], ["honest", "honest", "fraud", "fraud"])
    assert tested.baseline_breaks_limit == is_broken
    for told in summary(problem, cutwise.solve(problem), Cutoffs())[1], tested.in_words("Here"):
        assert ("costs 2, but it breaks a limit." if is_broken else "against 2 without measuring.") in told


def test_without_the_stakes_sizes_the_figures_are_said_to_be_for_a_stake_of_0():
    problem = cutwise.Problem(classes=PAYERS, costs_per_stake=[[0, 0], [1, 0]], **REVIEWS)
    rule, cost = summary(problem, cutwise.solve(problem), Cutoffs())
    assert "At a stake of 0, choose 'approve'" in rule
    assert cost.startswith("At that stake it costs")
