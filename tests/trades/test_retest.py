import json

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from scipy.special import ndtr

import cutwise
from cutwise.cli import main
from cutwise.networks.sensitivity.cells import most_influential_cells

NOISE, SCRAP, ESCAPE, FEE = 0.5, 2, 40, 0.05
REQUEST = {
    "process": {"family": "normal", "mean": 50, "sd": 2},
    "specification": {"lower": 45, "upper": 53.5},
    "noise_sd": NOISE,
    "costs": {"conforming": {"reject": SCRAP}, "nonconforming": {"accept": ESCAPE}},
    "retest_cost": FEE,
}
SAMPLE = np.random.default_rng(0).normal(50, 2, 3000).round(2)


def inside(x, bounds):
    if bounds is None:
        return np.zeros(len(x), bool)
    return (x >= (-np.inf if bounds.lower is None else bounds.lower)) & (x < (bounds.upper or np.inf))


def test_each_limit_is_where_two_choices_cost_the_same():
    answer, density = cutwise.tolerance(REQUEST), stats.norm(50, 2).pdf
    once = cutwise.tolerance(REQUEST | {"retest_cost": None, "noise_sd": NOISE / 2**0.5}).acceptance
    assert answer.retest.acceptance.model_dump() == pytest.approx(once.model_dump(), abs=1e-7)

    def costs(x):
        def integrand(t):
            passes = ndtr((2 * once.upper - x - t) / NOISE) - ndtr((2 * once.lower - x - t) / NOISE)
            accept, reject = (0, SCRAP) if 45 <= t <= 53.5 else (ESCAPE, 0)
            weight = np.exp(-0.5 * ((x - t) / NOISE) ** 2) * density(t)
            return weight * np.array([accept, reject, FEE + passes * accept + (1 - passes) * reject])

        return integrate.quad_vec(integrand, x - 5, x + 5, points=[45, 53.5])[0]

    for choice, bounds in enumerate([answer.acceptance, answer.retest.within]):
        for end in (bounds.lower, bounds.upper):
            root = optimize.newton(lambda x, own=choice: np.subtract(*costs(x)[[own, 2]]), end, x1=end + 1e-4)
            assert end == pytest.approx(root, abs=1e-6)


@pytest.mark.parametrize(
    ("changes", "draw"),
    [
        ({}, lambda rng, n: rng.normal(50, 2, n)),
        ({"specification": {"upper": 53.5}}, lambda rng, n: rng.normal(50, 2, n)),
        ({"specification": {"lower": 49.3, "upper": 50.9}}, lambda rng, n: rng.normal(50, 2, n)),
        ({"process": {"family": "normal", "mean": 53, "sd": 0.3}}, lambda rng, n: rng.normal(53, 0.3, n)),
        ({"process": {"family": "uniform", "lower": 44, "upper": 54}}, lambda rng, n: rng.uniform(44, 54, n)),
        (
            {"process": {"family": "student_t", "df": 2, "location": 49, "scale": 1}},
            lambda rng, n: 49 + rng.standard_t(2, n),
        ),
        ({"process": {"family": "poisson", "mean": 49}}, lambda rng, n: rng.poisson(49, n)),
        ({"process": {"family": "empirical", "values": SAMPLE}}, lambda rng, n: rng.choice(SAMPLE, n)),
    ],
)
def test_figures_cover_both_stages_and_the_problem_serves_them(changes, draw):
    answer, rng, count = cutwise.tolerance(REQUEST | changes), np.random.default_rng(1), 400_000
    true = draw(rng, count)
    first, second = true + rng.normal(0, NOISE, (2, count))
    specification = (REQUEST | changes)["specification"]
    good = (true >= specification.get("lower", -np.inf)) & (true <= specification["upper"])
    at_once = inside(first, answer.acceptance)
    retested = inside(first, answer.retest.within) & ~at_once
    passes = inside((first + second) / 2, answer.retest.acceptance)
    accepted = np.where(retested, passes, at_once)
    cost = FEE * retested + SCRAP * (good & ~accepted) + ESCAPE * (~good & accepted)
    stated = answer.retest.rate, answer.consumer_risk, answer.producer_risk, answer.expected_cost
    for figure, seen in zip(stated, (retested, ~good & accepted, good & ~accepted, cost), strict=True):
        assert figure == pytest.approx(seen.mean(), abs=4 * seen.std() / count**0.5 + 1e-5)
    assert answer.expected_cost < cutwise.tolerance(REQUEST | changes | {"retest_cost": None}).expected_cost

    station, some = cutwise.NetworkClassifier(answer.problem), slice(2000)
    actions = station.predict([{"reading": x} for x in first[some].tolist()])
    assert (actions == np.where(retested, "retest", np.where(at_once, "accept", "reject"))[some]).all()
    pairs = zip(first[some].tolist(), second[some].tolist(), strict=True)
    verdicts = station.predict([{"reading": x, "first": "retest", "again": y} for x, y in pairs])
    assert ((verdicts == "accept") == passes[some]).all()


def test_a_retest_that_never_pays_leaves_the_plain_limits():
    dear, plain = (cutwise.tolerance(REQUEST | {"retest_cost": cost}) for cost in (100, None))
    assert dear.retest.rate == 0
    assert dear.acceptance.model_dump() == pytest.approx(plain.acceptance.model_dump(), abs=1e-7)
    assert (dear.consumer_risk, dear.expected_cost) == pytest.approx((plain.consumer_risk, plain.expected_cost))


def test_a_reading_that_the_process_cannot_explain_is_not_accepted():
    answer = cutwise.tolerance(REQUEST | {"process": {"family": "uniform", "lower": 49, "upper": 50}, "noise_sd": 0.05})
    assert (answer.acceptance.lower, answer.acceptance.upper) == pytest.approx((45, 53.5), abs=0.05)
    assert cutwise.classify(answer.problem, [0, 46, 54, 1e9]).actions == ["reject", "accept", "reject", "reject"]
    up_to_a_limit = {"family": "uniform", "lower": 45, "upper": 46}
    narrow = cutwise.tolerance(REQUEST | {"process": up_to_a_limit, "specification": {"lower": 45, "upper": 45.9}})
    assert narrow.retest.within.lower > 45 - 10 * NOISE


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({"criterion": {"type": "minimax"}}, "/criterion"),
        ({"abstain_cost": 1}, "/abstain_cost"),
        ({"costs": [[1, 0], [0, 1]]}, "/costs"),
        *(
            ({"retest_cost": None, "actions": ["accept", "reject", name]}, "/actions/2")
            for name in ("remeasure", "re-weigh", "second look", "Re-test")
        ),
    ],
)
def test_terms_that_would_give_false_figures_are_refused(changes, place):
    with pytest.raises(cutwise.InputError, match=f"^{place}: .*retest_cost"):
        cutwise.tolerance(REQUEST | changes)


def test_parts_that_get_another_action_are_counted():
    answer = cutwise.tolerance(REQUEST | {"retest_cost": None, "abstain_cost": 0.3})
    ends = np.reshape(answer.solution.thresholds, (2, 2))
    share = np.diff(stats.norm(50, np.hypot(2, NOISE)).cdf(ends)).sum()
    assert sum(answer.other_actions["abstain"].values()) == pytest.approx(share)
    assert [warning.code for warning in answer.warnings] == ["parts_sent_on"]


def test_the_command_prints_both_stages(tmp_path, capsys):
    (path := tmp_path / "gauge.json").write_text(json.dumps(REQUEST))
    main(["tolerance", str(path)])
    assert "accept a mean of two within" in capsys.readouterr().out


def test_a_part_that_one_reading_settles_keeps_its_fate_if_the_caller_asks_on():
    parts = [{"reading": x, "first": first} for x in (40, 50) for first in ("accept", "reject")]
    assert cutwise.classify(cutwise.tolerance(REQUEST).problem, parts).actions == ["accept", "reject"] * 2


def test_a_query_on_the_network_gives_the_stated_risks():
    answer = cutwise.tolerance(REQUEST)
    for part, verdict, risk in (
        ("nonconforming", "accept", "consumer_risk"),
        ("conforming", "reject", "producer_risk"),
    ):
        found = cutwise.query_network(answer.problem, {"part": part, "second": verdict})
        assert found.probability == pytest.approx(getattr(answer, risk), rel=1e-5)


def test_its_default_sweeps_are_of_payoffs_and_not_of_the_quadrature():
    graph = cutwise.tolerance(REQUEST).problem.graph
    rows = {node: np.ones(table.shape[: len(graph.parents[node])]) for node, table in graph.chances.items()}
    rows |= {node: np.full(table.shape, 1e-3) for node, table in graph.payoffs.items()}
    assert not any(cell.is_probability for cell in most_influential_cells(graph, rows, 2)[0])
