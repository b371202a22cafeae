"""Imposing an action, and comparing a decision's actions."""

import numpy as np
import pytest
from scipy.stats import norm

import cutwise
from tests.networks.building import chance, decision, network, normal, observation, random_network, utility
from tests.networks.whole_tree import WholeTree, binned


def mean_utility(tree, evidence, imposed):
    joint = tree.best_joint(imposed)
    for name, state in evidence.items():
        joint = joint * tree.indicator(name, state)
    return (joint * tree.utility).sum() / joint.sum()


@pytest.mark.parametrize("seed", range(40))
def test_each_action_earns_what_the_whole_tree_gives(seed):
    tree = WholeTree(model := random_network(seed, zeros=0))
    roots = [name for name, node in tree.nodes.items() if node["type"] == "chance" and not node["parents"]]
    evidence = dict.fromkeys(roots[:1], "a")
    imposed = {name: tree.nodes[name]["states"][-1] for name in tree.decisions[: seed % 2]}
    answer = cutwise.query_network(model, evidence, imposed=imposed, compare_actions=True)
    assert answer.expected_utility == pytest.approx(mean_utility(tree, evidence, imposed))
    assert list(answer.action_utilities) == tree.decisions[len(imposed) :]
    for name, utilities in answer.action_utilities.items():
        assert utilities == pytest.approx(
            {own: mean_utility(tree, evidence, imposed | {name: own}) for own in utilities}
        )


@pytest.mark.parametrize("early", [[], ["first"]])
def test_later_decisions_use_their_readings_off_the_policys_path(early):
    model = network(
        chance("part", "gb", [0.8, 0.2]),
        *(observation(name, [normal(0), normal(1.5)], "part") for name in early),
        decision("test", ["skip", "scan"], *early),
        observation("second", [[None, None], [normal(0), normal(2)]], "test", "part"),
        decision("fate", ["ship", "scrap"], "second"),
        utility("fee", [0, -3], "test"),
        utility("gain", [[5, 0], [-30, 0]], "part", "fate"),
    )
    tree = WholeTree(binned(model, np.linspace(-4, 6, 300)))
    for own, utilities in cutwise.query_network(model, compare_actions=True).action_utilities.items():
        assert utilities == pytest.approx({each: mean_utility(tree, {}, {own: each}) for each in utilities}, abs=0.02)


WELD = network(
    chance("weld", ["sound", "cracked"], [0.9, 0.1]),
    decision("test", ["skip", "scan"]),
    observation("echo", [None, [normal(3), normal(6)]], "test", "weld"),
    decision("verdict", ["ship", "rework"], "echo"),
    utility("fee", [0, -100], "test"),
    utility("profit", [[50, 20], [-200, 20]], "weld", "verdict"),
)


def test_a_reading_can_follow_an_action_that_the_policy_never_takes():
    answer = cutwise.query_network(WELD, {"echo": 5}, imposed={"test": "scan"}, compare_actions=True)
    cracked = 1 / (1 + 9 * norm.pdf(5, 3) / norm.pdf(5, 6))
    assert answer.action_utilities == {"verdict": pytest.approx({"ship": -50 - 250 * cracked, "rework": -80})}
    assert answer.beliefs["verdict"] == {"ship": 0, "rework": 1}


def test_a_decision_whose_outcome_is_known_is_not_compared():
    assert list(cutwise.query_network(WELD, {"echo": "not measured"}, compare_actions=True).action_utilities) == [
        "verdict"
    ]


@pytest.mark.parametrize(
    ("evidence", "imposed", "words"),
    [
        ({}, {"weld": "sound"}, "decision 'weld'"),
        ({}, {"test": "x"}, "skip"),
        ({"test": "skip"}, {"test": "scan"}, "both"),
    ],
)
def test_what_cannot_be_imposed_is_refused(evidence, imposed, words):
    with pytest.raises(cutwise.InputError, match=words):
        cutwise.query_network(WELD, evidence, imposed=imposed)


def test_of_a_strategys_decisions_only_the_last_is_imposed():
    model = network(
        chance("part", "gb", [0.8, 0.2]),
        *(observation(name, [normal(0), normal(2)], "part") for name in "xy"),
        decision("first", "ab", "x", "y"),
        decision("last", "ab", "first"),
        utility("gain", [[5, 0], [-30, 0]], "part", "last"),
    )
    compared = cutwise.query_network(model, compare_actions=True).action_utilities
    assert compared == {"last": pytest.approx({"a": 0.8 * 5 - 0.2 * 30, "b": 0})}
    with pytest.raises(cutwise.InputError, match="together with the decisions after it"):
        cutwise.query_network(model, imposed={"first": "a"})
