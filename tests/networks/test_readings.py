import math
from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

import cutwise
from cutwise import InputError, query_network, solve_network
from tests.networks.building import chance, decision, example, network, normal, observation, random_network, utility
from tests.networks.whole_tree import WholeTree, binned

PART = chance("part", ["good", "bad"], [0.8, 0.2])
PROFIT = utility("profit", [[5, 0], [-40, 0]], "part", "verdict")
GAUGE = observation("x", [normal(0), normal(2)], "part")


def verdict(*parents):
    return decision("verdict", ["ship", "scrap"], *parents)


def cutoff(bad):
    """For `GAUGE` and `PROFIT`, at this share of bad parts."""
    return 1 + math.log(5 * (1 - bad) / (40 * bad)) / 2


def entries_of(*nodes):
    return solve_network(network(*nodes)).policies["verdict"]


@pytest.mark.usefixtures("either_size")
def test_finer_bins_approach_the_value_from_below():
    for seed in range(70):
        model = random_network(seed, readings=1, chances=4)
        solution = solve_network(model)
        trees = [WholeTree(binned(model, np.linspace(-8, 8, bins + 1))) for bins in (8, 64, 1024)]
        shortfalls = [solution.expected_utility - tree.best_value() for tree in trees]
        assert shortfalls[0] + 1e-12 >= shortfalls[1] >= shortfalls[2] - 1e-12 > -1e-11, seed
        assert shortfalls[2] < 2e-4, seed
        for name, gain in solution.value_of_information.items():
            assert gain == pytest.approx(trees[2].best_value([name]) - trees[2].best_value(), abs=2e-4), seed
        for entries in solution.policies.values():
            assert sum(entry.probability for entry in entries) == pytest.approx(1)


def test_listed_cutoffs_earn_the_value_and_give_the_beliefs():
    for seed in range(120):
        model, rng = random_network(seed, readings=1, chances=4), np.random.default_rng(seed)
        solution = solve_network(model)
        last, entries = list(solution.policies.items())[-1]
        lower, upper = np.sort(rng.uniform(-2, 2, 2)).tolist()
        edges = sorted({lower, upper, *(cut for entry in entries for cut in entry.thresholds or ())})
        tree = WholeTree(binned(model, edges))
        by_bin = []
        for entry in entries:
            given = {name: state for name, state in entry.given.items() if name != "x0"}
            for place, start in enumerate([-np.inf, *edges] if entry.readings else []):
                action = entry.regions[np.searchsorted(entry.thresholds, start, side="right")].action
                by_bin.append(entry.model_copy(update={"given": given | {"x0": str(place)}, "action": action}))
            if not entry.readings:
                by_bin.append(entry.model_copy(update={"given": given | {"x0": str(len(edges) + 1)}}))
        joint = tree.joint_under(solution.policies | {last: by_bin})
        assert (joint * tree.utility).sum() == pytest.approx(solution.expected_utility, abs=1e-10), seed
        assert query_network(model).expected_utility == pytest.approx(solution.expected_utility, abs=1e-10), seed

        inside = sum(tree.indicator("x0", str(place + 1)) for place in range(edges.index(lower), edges.index(upper)))
        if (joint := joint * inside).any():
            answer = query_network(model, {"x0": {"lower": lower, "upper": upper}})
            assert answer.probability == pytest.approx(joint.sum()), seed
            for name in set(tree.names) - {"x0"}:
                assert answer.beliefs[name] == pytest.approx(tree.beliefs(joint, name), abs=1e-10), seed


@pytest.mark.parametrize("name", ["three-events", "production-lines", "measurement-fee"])
def test_each_problem_can_be_stored_and_gives_the_same_rule(name, client):
    policies = client.post("/v1/networks/solve", json=example(name)).json()["policies"]
    measured = [entry for entry in list(policies.values())[-1] if "action" not in entry]
    assert measured
    for entry in measured:
        stored = client.put(f"/v1/classifiers/network-{name}", json=entry["problem"]).json()
        assert stored["solution"]["regions"] == entry["regions"]
        answer = client.post(f"/v1/classifiers/network-{name}/classify", json={"observations": entry["thresholds"]})
        assert answer.json()["actions"] == [region["action"] for region in entry["regions"][1:]]


def test_each_context_has_its_own_cutoff():
    shares = [0.01, 0.1, 0.5]
    part = chance("part", ["good", "bad"], [[1 - bad, bad] for bad in shares], "line")
    entries = entries_of(chance("line", "abc", [1, 1, 2]), part, GAUGE, verdict("line", "x"), PROFIT)
    assert [entry.thresholds for entry in entries] == [pytest.approx([cutoff(bad)]) for bad in shares]
    assert [entry.probability for entry in entries] == pytest.approx([0.25, 0.25, 0.5])


def test_classes_are_what_pays_and_other_causes_are_mixed_in():
    cause = chance("cause", "abc", [0.5, 0.3, 0.2])
    part = chance("part", ["good", "bad"], [[1, 0], [0.5, 0.5], [0, 1]], "cause")
    [entry] = entries_of(cause, part, observation("x", [*map(normal, (0, 1, 2))], "cause"), verdict("x"), PROFIT)
    assert [(each.name, each.prior) for each in entry.problem.classes] == [
        ("good", pytest.approx(0.65)),
        ("bad", pytest.approx(0.35)),
    ]
    components = entry.problem.classes[1].distribution.components
    assert {each.distribution.mean: each.weight for each in components} == pytest.approx({1: 3 / 7, 2: 4 / 7})


def test_a_context_with_one_possible_class_still_has_a_problem():
    part = chance("part", ["good", "bad"], [[1, 0], [0, 1], [0.5, 0.5]], "line")
    entries = entries_of(chance("line", "abc", [0.5, 0.5, 0]), part, GAUGE, verdict("line", "x"), PROFIT)
    assert [[region.action for region in entry.regions] for entry in entries] == [["ship"], ["scrap"]]
    assert [cutwise.solve(entry.problem).priors for entry in entries] == [{"good": 1, "bad": 0}, {"good": 0, "bad": 1}]


def test_a_reading_that_cannot_matter_gives_an_action():
    entries = entries_of(PART, GAUGE, verdict("part", "x"), PROFIT)
    assert [(entry.action, entry.thresholds, entry.problem) for entry in entries] == [
        ("ship", [], None),
        ("scrap", [], None),
    ]


def test_a_missing_reading_is_news_when_a_hidden_node_causes_it():
    part = chance("part", ["good", "bad", "crushed"], [0.72, 0.18, 0.1])
    profit = utility("profit", [[5, 0], [-40, 0], [-40, 0]], "part", "verdict")
    read, unread = entries_of(part, observation("x", [normal(0), normal(2), None], "part"), verdict("x"), profit)
    assert (read.given, read.thresholds) == ({"x": "measured"}, pytest.approx([cutoff(0.2)]))
    assert (unread.given, unread.action, unread.probability) == ({"x": "not measured"}, "scrap", pytest.approx(0.1))


@pytest.mark.parametrize("states", [(["a", "a, b"], ["b, c", "c"]), (["a" * 200, "b" * 200], ["c" * 200, "d"])])
def test_joined_state_names_stay_distinct_and_short(states):
    gauge = observation("x", [[normal(0), normal(1)], [normal(2), normal(3)]], "p", "q")
    profit = utility("profit", [[[5, 0], [2, 0]], [[-2, 0], [-5, 0]]], "p", "q", "verdict")
    [entry] = entries_of(chance("p", states[0], [1, 1]), chance("q", states[1], [1, 1]), gauge, verdict("x"), profit)
    assert len(cutwise.solve(entry.problem.model_dump()).classes) == 4
    assert entry.thresholds == pytest.approx([1.5])


def test_too_many_classes_are_pooled_by_payoff_or_refused():
    sizes = np.linspace(-3, 3, 150).tolist()
    nodes = [chance("part", map(str, sizes), [1] * 150), observation("x", [*map(normal, sizes)], "part"), verdict("x")]
    [entry] = entries_of(*nodes, utility("profit", [[-np.sign(size), 0] for size in sizes], "part", "verdict"))
    assert (len(entry.problem.classes), entry.thresholds) == (2, pytest.approx([0], abs=1e-9))
    with pytest.raises(InputError, match=r"/nodes/2: .*CUTWISE_MAX_CLASSES"):
        entries_of(*nodes, utility("profit", [[-size, 0] for size in sizes], "part", "verdict"))


def test_an_exact_reading_gives_the_posterior_and_the_listed_action():
    model = network(PART, GAUGE, verdict("x"), PROFIT)
    [threshold] = solve_network(model).policies["verdict"][0].thresholds
    for x, action in ((-1, "ship"), (np.nextafter(threshold, 0), "ship"), (threshold, "scrap"), (60, "scrap")):
        answer = query_network(model, {"x": float(x)})
        good = 1 / (1 + math.exp(2 * x - 2) / 4)
        assert answer.beliefs["part"]["good"] == pytest.approx(good, rel=1e-9, abs=0)
        assert (answer.probability, answer.beliefs["verdict"][action]) == (None, 1)
    with pytest.raises(InputError, match="impossible"):
        query_network(model, {"x": 60, "verdict": "ship"})
    assert query_network(model, {"x": 1000, "part": "good"}).beliefs["verdict"]["scrap"] == 1


def test_an_interval_far_out_in_the_tails_is_possible():
    answer = query_network(network(PART, GAUGE, verdict("x"), PROFIT), {"x": {"lower": 50}})
    odds = 4 * math.exp(norm.logsf(50) - norm.logsf(48))
    assert answer.beliefs["part"]["good"] == pytest.approx(odds, rel=1e-8, abs=0)
    assert answer.beliefs["verdict"]["scrap"] == 1


def test_evidence_on_a_decision_is_observed():
    answer = query_network(network(PART, GAUGE, verdict("x"), PROFIT), {"verdict": "ship"})
    shipped = np.array([0.8, 0.2]) * norm.cdf(cutoff(0.2), [0, 2])
    assert answer.probability == pytest.approx(shipped.sum())
    assert answer.expected_utility == pytest.approx(shipped @ [5, -40] / shipped.sum())


def test_a_reading_implies_that_it_was_ordered():
    model = example("measurement-fee")
    assert query_network(model, {"echo": 25}).beliefs["supplier"]["new"] == 1
    assert query_network(model, {"echo": "not measured"}).probability == pytest.approx(0.7)
    with pytest.raises(InputError, match="impossible"):
        query_network(model, {"echo": 25, "supplier": "proven"})


def test_readings_that_feed_no_decision_are_evidence_too():
    spike = {"family": "gamma", "shape": 0.5, "scale": 1}
    model = network(PART, GAUGE, observation("wear", [normal(1), spike], "part"), verdict(), PROFIT)
    assert query_network(model, {"x": 1}).beliefs["part"]["bad"] == pytest.approx(0.2)
    assert query_network(model, {"wear": 0}).beliefs["part"]["bad"] == 1
    assert query_network(model, {"wear": {"upper": 0}}).probability == pytest.approx(0.8 * norm.cdf(-1))


SECOND_GAUGE = observation("y", [normal(0), normal(2)], "part")
TWO_GAUGES = network(PART, GAUGE, SECOND_GAUGE, verdict("x", "y"), PROFIT)
# The two gauges ship a part whose x + y is below this.
SUM_CUTOFF = 1 + cutoff(0.2)


def test_two_readings_are_combined_exactly():
    solution = solve_network(TWO_GAUGES)
    shipped = np.array([0.8, 0.2]) * norm.cdf(SUM_CUTOFF, [0, 4], math.sqrt(2))
    assert (solution.expected_utility, solution.warnings) == (pytest.approx(shipped @ [5, -40]), [])
    assert query_network(TWO_GAUGES).beliefs["verdict"]["ship"] == pytest.approx(shipped.sum())
    rows = [[0, SUM_CUTOFF - 0.01], [0, SUM_CUTOFF + 0.01]]
    assert list(cutwise.classify(solution.policies["verdict"][0].problem, rows).actions) == ["ship", "scrap"]
    assert [query_network(TWO_GAUGES, {"x": x, "y": y}).beliefs["verdict"]["ship"] for x, y in rows] == [1, 0]


def test_evidence_on_one_of_two_readings():
    belief = np.array([0.8, 0.2]) * norm.pdf(0.7, [0, 2])
    shipped = belief @ norm.cdf(SUM_CUTOFF - 0.7, [0, 2]) / belief.sum()
    assert query_network(TWO_GAUGES, {"x": 0.7}).beliefs["verdict"]["ship"] == pytest.approx(shipped)

    x = np.linspace(0, 1, 2001)[:, None]
    density = np.array([0.8, 0.2]) * norm.pdf(x, [0, 2])
    shipped = (
        np.trapezoid(density * norm.cdf(SUM_CUTOFF - x, [0, 2]), axis=0).sum() / np.trapezoid(density, axis=0).sum()
    )
    answer = query_network(TWO_GAUGES, {"x": {"lower": 0, "upper": 1}})
    assert answer.beliefs["verdict"]["ship"] == pytest.approx(shipped, abs=1e-3)


@pytest.mark.parametrize(("shared", "classes"), [(False, 2), (True, 4)])
def test_a_nuisance_that_ties_two_readings_joins_the_classes(shared, classes):
    table = [[normal(0), normal(1)], [normal(2), normal(3)]]
    second = observation("y", table, "part", "heat") if shared else SECOND_GAUGE
    heat, first = chance("heat", "cw", [0.6, 0.4]), observation("x", table, "part", "heat")
    model = network(PART, heat, first, second, verdict("x", "y"), PROFIT)
    solution, tree = solve_network(model), WholeTree(binned(model, np.linspace(-4, 7, 400)))
    assert len(solution.policies["verdict"][0].problem.classes) == classes
    assert solution.expected_utility == pytest.approx(tree.best_value(), abs=0.01)
    assert [warning.code for warning in solution.warnings] == ["integrated_numerically"]
    beliefs = tree.beliefs(tree.best_joint() * tree.indicator("verdict", "ship"), "heat")
    assert query_network(model, {"verdict": "ship"}).beliefs["heat"] == pytest.approx(beliefs, abs=2e-3)


def test_choosing_which_gauges_to_pay_for():
    def gauge(name, used):
        return observation(name, [[normal(0), normal(2)] if on else [None, None] for on in used], "order", "part")

    order = decision("order", ["none", "x", "y", "both"])
    nodes = [PART, order, gauge("x", [0, 1, 0, 1]), gauge("y", [0, 0, 1, 1]), verdict("x", "y"), PROFIT]
    for fees, readings in zip(product([0, 9], repeat=2), (["x", "y"], ["x"], ["y"], None), strict=True):
        [entry] = entries_of(*nodes, utility("fee", [0, -fees[0], -fees[1], -sum(fees)], "order"))
        assert entry.readings == readings


def test_one_null_stands_for_a_whole_list_of_them():
    def paying(skipped):
        return network(
            chance("part", "gb", [0.5, 0.5]),
            decision("test", "yn"),
            observation("x", [[normal(0), normal(2)], skipped], "test", "part"),
            decision("call", "gb", "x"),
            utility("prize", [[1, 0], [0, 1]], "part", "call"),
        )

    assert solve_network(paying(None)) == solve_network(paying([None, None]))


@pytest.mark.parametrize(("reading", "part"), [(-1e17, "g"), (9.9e37, "b"), (1e200, "b")])
def test_a_wild_reading_still_points_to_the_nearer_state(reading, part):
    model = network(chance("part", "gb", [0.9, 0.1]), observation("x", [normal(2), normal(5)], "part"))
    assert query_network(model, {"x": reading}).beliefs["part"][part] == 1
