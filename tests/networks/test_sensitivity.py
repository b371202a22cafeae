"""Sweeps of a network, against formulas and against solving the edited network."""

import copy
import json
import math

import numpy as np
import pytest
from scipy import stats

import cutwise
from cutwise.cli import main
from tests.networks.building import chance, decision, network, normal, observation, random_network, utility
from tests.networks.test_serving import CASTINGS, DRILLING

LAUNCH = network(
    chance("demand", ["low", "fair", "high"], [0.2, 0.6, 0.2]),
    decision("plant", ["none", "small", "large"]),
    utility("profit", [[0, -20, -90], [0, 10, 0], [0, 20, 100]], "demand", "plant"),
)


def sweep(model, pointer, values):
    return cutwise.sensitivity(model, [{"pointer": pointer, "values": values}]).sweeps[0]


def test_a_row_stays_in_proportion_and_changes_lie_where_the_lines_cross():
    """With P(high) = p, a small plant earns 2.5 + 17.5 p, and a large one -22.5 + 122.5 p."""
    found = sweep(LAUNCH, "/nodes/demand/table/high", [0, 0.5, 1])
    assert (found.label, found.present) == ("P(demand is high)", pytest.approx(0.2))
    assert [point.expected_utility for point in found.points] == pytest.approx([2.5, 38.75, 100])
    assert [point.regret for point in found.points] == pytest.approx([0, 27.5, 80])
    [change] = found.changes
    assert (change.decision, change.below, change.above) == ("plant", ["small"], ["large"])
    assert change.value == pytest.approx(25 / 105, abs=1e-9)


def test_two_changes_between_neighbouring_values_are_both_found():
    """With P(low) = p: large earns 25 - 115 p, and small 12.5 - 32.5 p."""
    changes = sweep(
        LAUNCH | {"nodes": [chance("demand", "lfh", [0.04, 0.72, 0.24]), *LAUNCH["nodes"][1:]]}, "/nodes/0/table/0", [1]
    ).changes
    assert [change.above for change in changes] == [["small"], ["none"]]
    assert [change.value for change in changes] == pytest.approx([12.5 / 82.5, 12.5 / 32.5])


def test_actions_that_tie_now_change_at_the_present_value():
    model = network(decision("plant", ["small", "large"]), utility("profit", [3, 3], "plant"))
    [change] = sweep(model, "/nodes/profit/table/large", [1, 2, 5, 9]).changes
    assert (change.value, change.below, change.above) == (3, ["small"], ["large"])


def test_a_cutoff_moves_and_keeping_it_costs_what_the_normal_tails_say():
    model = network(
        chance("part", ["good", "bad"], [0.5, 0.5]),
        observation("x", [normal(0), normal(2)], "part"),
        decision("fate", ["ship", "scrap"], "x"),
        utility("gain", [[0, -1], [-1, 0]], "part", "fate"),
    )
    found = sweep(model, "/nodes/0/table/1", [0.1])
    [point], cut = found.points, 1 + math.log(9) / 2
    best = 0.9 * stats.norm.sf(cut) + 0.1 * stats.norm.cdf(cut - 2)
    assert (point.thresholds, point.actions, found.changes) == (pytest.approx([cut]), ["ship", "scrap"], [])
    assert point.regret == pytest.approx(stats.norm.sf(1) - best)


def test_the_fee_at_which_a_test_stops_paying_is_its_value():
    """Testing earns 0.36 * 200 - 0.12 * 70 = 63.6, and drilling blind 38."""
    model = network(*DRILLING["nodes"], utility("fee", [-10, 0], "test"))
    [change] = sweep(model, "/nodes/fee/table/yes", [-40]).changes
    assert (change.value, change.decision, change.below) == (pytest.approx(-25.6), "test", ["no"])


def test_a_probability_of_zero_can_be_raised():
    model = network(chance("demand", "lfh", [0, 0, 1]), *LAUNCH["nodes"][1:])
    assert sweep(model, "/nodes/0/table/0", [1]).points[0].regret == pytest.approx(90)
    assert sweep(model, "/nodes/0/table/2", [0]).points[0].regret == pytest.approx(45)


def edited(model, pointer, value):
    model = copy.deepcopy(model)
    _, _, index, _, *place = pointer.split("/")
    node, place = model["nodes"][int(index)], tuple(map(int, place))
    table = np.array(node["table"], dtype=float)
    if node["type"] == "chance":
        table[place[:-1]] *= (1 - value) / (1 - table[place])
    table[place] = value
    node["table"] = table.tolist()
    return model


@pytest.mark.parametrize("seed", range(4))
def test_every_default_sweep_agrees_with_solving_the_edited_network(seed):
    model = random_network(seed, chances=3)
    for found in cutwise.sensitivity(model).sweeps:
        for point in found.points[::2]:
            solved = cutwise.solve_network(edited(model, found.pointer, point.value))
            assert point.expected_utility == pytest.approx(solved.expected_utility)
        # Only another policy can earn more than the present one.
        assert found.changes or max(point.regret for point in found.points) < 1e-9


def test_a_second_reading_stops_when_it_costs_too_much():
    model = network(
        chance("part", ["good", "bad"], [0.5, 0.5]),
        observation("x", [normal(0), normal(2)], "part"),
        decision("more", ["no", "yes"], "x"),
        observation("y", [None, [normal(0), normal(2)]], "more", "part"),
        decision("fate", ["ship", "scrap"], "y"),
        utility("gain", [[0, -1], [-1, 0]], "part", "fate"),
        utility("fee", [0, -0.3], "more"),
    )
    # It is worth most where the first leaves even odds: it cuts the errors from 1/2 to the tail beyond 1.
    change = sweep(model, "/nodes/fee/table/yes", [-0.4]).changes[-1]
    assert (change.decision, change.below, change.above) == ("more", ["no"], ["no", "yes", "no"])
    assert change.value == pytest.approx(stats.norm.sf(1) - 0.5, abs=1e-4)


@pytest.mark.parametrize(
    ("pointer", "value", "words"),
    [
        ("/classes/0/prior", 0.5, "/vary/0/pointer: Point at a probability"),
        ("/nodes/suplier/table/0", 0.5, "Did you mean 'supplier'"),
        ("/nodes/99/table/0", 0.5, "Unknown node '99'"),
        ("/nodes/casting/table/0", 0.5, "each of: 'supplier', 'casting'"),
        ("/nodes/echo/table/0/0/sd", 1, "no probabilities or utilities"),
        ("/nodes/0/table/0", 50, "/vary/0/values/0: This is a probability"),
    ],
)
def test_a_wrong_variation_is_named(pointer, value, words):
    with pytest.raises(cutwise.InputError, match=words):
        sweep(CASTINGS, pointer, [value])


def test_each_interface_shows_the_change(client, capsys, tmp_path):
    request = {"network": LAUNCH, "vary": [{"pointer": "/nodes/0/table/2", "values": [0.5]}]}
    [change] = client.post("/v1/sensitivity", json=request).json()["sweeps"][0]["changes"]
    assert change["value"] == pytest.approx(25 / 105)
    drawn = client.post("/v1/charts/sensitivity", json=request).json()
    assert drawn["datasets"]["changes_0"] == [{"value": change["value"]}]
    (file := tmp_path / "launch.json").write_text(json.dumps(LAUNCH))
    assert not main(["sensitivity", str(file), "--vary", "/nodes/0/table/2=0.5"])
    assert "At 0.238095, plant goes from small to large." in capsys.readouterr().out
    assert not main(["chart", "sensitivity", str(file)])
    assert "P(demand is high)" in capsys.readouterr().out
