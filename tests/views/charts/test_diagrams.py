import numpy as np
import pytest

import cutwise
from tests.views.charts.subjects import NETWORK, curves, normal, problem, round_normals


def test_the_boundary_between_round_classes_is_their_bisector():
    a, b = curves(cutwise.chart("boundary", round_normals((0, 0), (2, 2))), "regions").values()
    assert a["x2"] + (a["y"] + a["y2"]) / 2 == pytest.approx(np.full(len(a["y"]), 2), abs=0.03)
    assert b["x"] + (b["y"] + b["y2"]) / 2 == pytest.approx(np.full(len(b["y"]), 2), abs=0.03)


def test_a_score_of_ones_own_is_shown_where_it_cuts():
    own = problem(
        normal(-1), normal(1), features=["u", "v"], score={"type": "linear", "weights": [2, 0], "offset": -600}
    )
    a = curves(cutwise.chart("boundary", own, y_range={"lower": 5, "upper": 6}), "regions")["a"]
    assert a["x2"] == pytest.approx(np.full(len(a["y"]), 300), abs=0.02)
    assert (a["y"].min(), a["y2"].max()) == (5, 6)


def test_readings_outside_the_valid_range_have_no_action():
    drawn = curves(cutwise.chart("boundary", round_normals((0, 0), (2, 2), valid_range={"lower": -1})), "regions")
    assert drawn["a"]["x"].min() == pytest.approx(-1, abs=0.03)


def test_arrows_run_down_from_each_parent_and_are_dashed_into_decisions():
    data = cutwise.chart("network", network=NETWORK)["datasets"]

    def node_at(arrow, end):
        return min(data["nodes"], key=lambda node: np.hypot(node["x"] - arrow["x"][end], node["y"] - arrow["y"][end]))[
            "name"
        ]

    def ends(arrows):
        return {(node_at(arrow, 0), node_at(arrow, -1)) for arrow in arrows}

    assert ends(data["causes"]) == {("part", "reading"), ("part", "profit"), ("verdict", "profit")}
    assert ends(data["informs"]) == {("reading", "verdict")}
    assert all(arrow["y"] == sorted(arrow["y"]) for arrow in data["causes"])


def test_a_wide_network_grows_rather_than_overlap():
    nodes = [
        {"name": f"cause number {at}", "type": "chance", "states": ["on", "off"], "table": [1, 1]} for at in range(30)
    ]
    spec = cutwise.chart("network", network={"nodes": nodes})
    edges = [
        edge
        for low, high in sorted((min(row["x"]), max(row["x"])) for row in spec["datasets"]["outlines"])
        for edge in (low, high)
    ]
    assert edges == sorted(edges)
    assert 0 <= edges[0] < edges[-1] <= spec["width"]
