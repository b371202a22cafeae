from itertools import combinations

import numpy as np
import pyagrum
import pytest

from benchmarks.peers.agrum import influence_diagram
from cutwise import InputError, query_network, solve_network
from cutwise.contract import limits
from cutwise.networks import value_of_information as information
from tests.networks.building import chance, decision, network, random_network, utility
from tests.networks.whole_tree import WholeTree

COIN = [0.5, 0.5]
MATCH = [[1, 0], [0, 1]]


def test_random_networks_agree_with_the_whole_tree(either_size):
    for seed in range(300):
        model = random_network(seed, chances=7)
        solution, tree = solve_network(model), WholeTree(model)
        best = tree.best_value()
        assert solution.expected_utility == pytest.approx(best, abs=1e-10), seed
        for name, gain in solution.value_of_information.items():
            assert gain == pytest.approx(tree.best_value([name]) - best, abs=1e-10), seed

        joint = tree.joint_under(solution.policies)
        assert (joint.sum(), (joint * tree.utility).sum()) == pytest.approx((1, best), abs=1e-10), seed
        assert list(solution.policies) == tree.decisions
        for name, entries in solution.policies.items():
            for entry in entries:
                assert 0 < entry.probability == pytest.approx(joint[tree.place(entry.given)].sum()), seed
                assert set(entry.given) <= tree.known_at(name)
                assert solution.warnings or set(entry.given) == tree.known_at(name)


def test_random_queries_agree_with_the_whole_tree(either_size):
    refused = 0
    for seed in range(150):
        model, rng = random_network(seed), np.random.default_rng(seed)
        tree = WholeTree(model)
        names = rng.choice(tree.names, rng.integers(3), replace=False).tolist()
        evidence = {name: str(rng.choice(tree.nodes[name]["states"])) for name in names}
        joint = np.zeros(tree.shape)
        joint[tree.place(evidence)] = tree.joint_under(solve_network(model).policies)[tree.place(evidence)]
        if not joint.any():
            refused += 1
            with pytest.raises(InputError, match="impossible"):
                query_network(model, evidence)
            continue
        answer = query_network(model, evidence)
        assert answer.probability == pytest.approx(joint.sum()), seed
        assert answer.expected_utility == pytest.approx((joint * tree.utility).sum() / joint.sum()), seed
        for name in tree.names:
            assert answer.beliefs[name] == pytest.approx(tree.beliefs(joint, name)), seed
    assert 5 < refused < 75


def test_random_networks_agree_with_pyagrum():
    disputes = 0
    for seed in range(80):
        model = random_network(seed, chances=14, zeros=0)
        solution = solve_network(model)
        inference = pyagrum.ShaferShenoyLIMIDInference(influence_diagram(model))
        inference.addNoForgettingAssumption(list(solution.policies))
        inference.makeInference()
        # pyAgrum 3.3 reports another value on about one such network in a hundred. The whole tree settles it.
        if solution.expected_utility != pytest.approx(inference.MEU()["mean"], abs=1e-9):
            disputes += 1
            assert solution.expected_utility == pytest.approx(WholeTree(model).best_value(), abs=1e-9), seed
    assert disputes <= 2


def test_information_is_valued_only_where_no_decision_has_an_effect():
    solution = solve_network(
        network(
            chance("coin", "ht", COIN),
            chance("bystander", "xy", COIN),
            chance("rumour", "ht", [[0.9, 0.1], [0.1, 0.9]], "coin"),
            decision("call", "ht"),
            chance("won", "yn", [MATCH, MATCH[::-1]], "coin", "call"),
            utility("prize", [1, 0], "won"),
        )
    )
    assert solution.value_of_information == {"coin": 0.5, "bystander": 0, "rumour": pytest.approx(0.4)}


def test_actions_that_tie_on_paper_go_to_the_first():
    for actions, payoffs in (("ab", [[0, 70], [0, -30]]), ("ab", [[70, 0], [-30, 0]])):
        model = network(chance("c", "xy", [0.3, 0.7]), decision("d", actions), utility("u", payoffs, "c", "d"))
        assert solve_network(model).policies["d"][0].action == "a"


def test_a_huge_penalty_does_not_blur_small_differences():
    model = network(decision("d", "abc"), utility("u", [1e-3, 2e-3, -1e100], "d"))
    assert solve_network(model).policies["d"][0].action == "b"


def test_networks_without_a_decision_or_a_utility():
    no_decision = solve_network(network(chance("c", "xy", [1, 3]), utility("u", [4, 8], "c"), utility("bonus", 2)))
    assert (no_decision.expected_utility, no_decision.policies, no_decision.value_of_information) == (9, {}, {"c": 0})
    no_utility = solve_network(network(chance("c", "xy", COIN), decision("d", "ab", "c")))
    assert (no_utility.expected_utility, [entry.action for entry in no_utility.policies["d"]]) == (0, ["a", "a"])
    assert solve_network(network(chance("c", "x", [1]))).expected_utility == 0
    assert query_network(network(utility("u", 3))).expected_utility == 3


def chain(length, stay):
    step = [[stay, 1 - stay], [1 - stay, stay]]
    return [chance("c0", "xy", COIN), *(chance(f"c{n}", "xy", step, f"c{n - 1}") for n in range(1, length))]


def test_a_long_chain_values_every_link():
    model = network(*chain(600, 0.99), decision("guess", "xy"), utility("u", MATCH, "c599", "guess"))
    gains = solve_network(model).value_of_information
    assert list(gains.values()) == pytest.approx([0.98 ** (599 - n) / 2 for n in range(600)], rel=1e-8)


def test_much_evidence_does_not_underflow():
    signs = [chance(f"s{n}", "xy", [[0.99, 0.01], [0.01, 0.99]], "cause") for n in range(801)]
    evidence = {f"s{n}": "x" if n <= 400 else "y" for n in range(801)}
    answer = query_network(network(chance("cause", "xy", COIN), *signs), evidence)
    assert answer.beliefs["cause"]["x"] == pytest.approx(0.99)


def calling_a_coin(bystanders):
    noise = [chance(f"k{n}", "xy", [[0.9, 0.1], [0.2, 0.8]], "weather") for n in range(bystanders)]
    return network(
        chance("weather", "xy", COIN),
        *noise,
        chance("coin", "ht", COIN),
        decision("call", "ht", "coin", *(node["name"] for node in noise)),
        utility("prize", MATCH, "coin", "call"),
    )


def test_few_contexts_are_listed_by_all_that_is_known():
    solution = solve_network(calling_a_coin(5))
    entries = solution.policies["call"]
    assert (len({tuple(entry.given.items()) for entry in entries}), solution.warnings) == (2**6, [])
    assert all(entry.action == entry.given["coin"] for entry in entries)
    assert entries[0].given == {"coin": "h"} | {f"k{n}": "x" for n in range(5)}
    assert entries[0].probability == pytest.approx((0.9**5 + 0.2**5) / 4)


def test_many_contexts_show_only_what_matters():
    solution = solve_network(calling_a_coin(6))
    assert [(entry.given, entry.action) for entry in solution.policies["call"]] == [({"coin": s}, s) for s in "ht"]
    assert [warning.code for warning in solution.warnings] == ["contexts_merged"]


def test_decisions_in_sequence_are_listed_by_the_present_state():
    nodes = [chance("s0", "abc", [1, 1, 1])]
    for n in range(9):
        nodes.append(decision(f"d{n}", "xy", f"s{n}"))
        nodes.append(utility(f"u{n}", [[1, 0], [0, 1], [1, 0]], f"s{n}", f"d{n}"))
        nodes.append(chance(f"s{n + 1}", "abc", [[[1, 2, 3], [3, 2, 1]]] * 3, f"s{n}", f"d{n}"))
    for n, entries in enumerate(solve_network(network(*nodes)).policies.values()):
        assert [(entry.given, entry.action) for entry in entries] == [
            ({f"s{n}": state}, action) for state, action in zip("abc", "xyx", strict=True)
        ]


def test_a_decision_with_more_parents_than_a_table_can_hold_is_refused():
    with pytest.raises(InputError, match=r"^/nodes/42/parents: .*'call'.*CUTWISE_MAX_TABLE_CELLS"):
        solve_network(calling_a_coin(40))


@pytest.mark.parametrize("cells_per_step", [0, 1])
def test_a_value_of_information_that_is_out_of_reach_does_not_cost_the_policy(cells_per_step, monkeypatch):
    """Knowing `tangle` would tie together all the pairs, which otherwise can be summed out unseen."""
    monkeypatch.setenv(limits.TABLE_CELLS.setting, "64")
    monkeypatch.setattr(information, "_CELLS_PER_STEP", cells_per_step)
    monkeypatch.setattr(information, "_MOST_TABLES", 20 if cells_per_step else 10**6)
    roots = [chance(f"r{n}", "xy", COIN) for n in range(8)]
    nodes = []
    for a, b in combinations(range(8), 2):
        nodes.append(chance(f"p{a} {b}", "yn", [MATCH, MATCH[::-1]], f"r{a}", f"r{b}"))
        so_far = [node["name"] for node in nodes[-2:]]
        nodes.append(chance(f"s{a} {b}", "yn", [MATCH, MATCH[::-1]] if so_far[1:] else MATCH, *so_far))
    nodes[-1]["name"] = "tangle"
    solution = solve_network(network(*roots, *nodes, decision("guess", "xy"), utility("u", MATCH, "r0", "guess")))
    assert (solution.expected_utility, solution.value_of_information["r0"]) == (0.5, 0.5)
    assert "tangle" not in solution.value_of_information
    assert [warning.code for warning in solution.warnings] == ["information_not_valued"]


def test_many_decisions_about_one_hidden_node_stay_small():
    decisions = [decision(f"d{n}", "xy", *[f"d{n - 1}"][:n]) for n in range(60)]
    payoffs = [utility(f"u{n}", MATCH, "truth", f"d{n}") for n in range(60)]
    solution = solve_network(network(chance("truth", "xy", [0.25, 0.75]), *decisions, *payoffs))
    assert (solution.expected_utility, solution.value_of_information) == (45, {"truth": 15})


def test_a_node_with_thousands_of_states_is_valued():
    states = [str(n) for n in range(4000)]
    model = network(
        chance("n", states, [1] * 4000), decision("parity", "eo"), utility("u", MATCH * 2000, "n", "parity")
    )
    assert solve_network(model).value_of_information["n"] == pytest.approx(0.5)


def test_barren_nodes_do_not_count_towards_the_limit():
    roots = [chance(f"r{n}", "xy", COIN) for n in range(26)]
    pairs = [chance(f"p{a} {b}", "yn", [MATCH, MATCH[::-1]], f"r{a}", f"r{b}") for a in range(26) for b in range(a)]
    model = network(*roots, *pairs, decision("guess", "xy", "r1"), utility("u", MATCH, "r0", "guess"))
    gains = solve_network(model).value_of_information
    assert {name: gain for name, gain in gains.items() if gain} == {"r0": 0.5, "p1 0": 0.5}
    assert query_network(model, {"r3": "x", "r2": "y"}).beliefs["p3 2"] == {"y": 0, "n": 1}
