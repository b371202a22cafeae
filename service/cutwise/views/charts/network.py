"""A network as an influence diagram, in a layered (Sugiyama) layout with causes above their effects."""

from itertools import pairwise

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.networks.model.graph import Graph
from cutwise.networks.model.network import Network
from cutwise.views.charts.figure import CHARACTER_PIXELS, GREY, Figure, Spec, colour, field, label
from cutwise.views.charts.request import Drawing

_KINDS = {"chance": "Chance", "observation": "Reading", "decision": "Decision", "utility": "Utility"}
_HALF_HEIGHT, _ROW_PIXELS = 16, 72
_NARROWEST, _WIDEST = 70, 190
_SWEEPS = 4
_ANGLES = np.linspace(0, 2 * np.pi, 41)
_ROUNDED = np.sign([np.cos(_ANGLES), np.sin(_ANGLES)]) * np.abs([np.cos(_ANGLES), np.sin(_ANGLES)]) ** 0.8
_OUTLINES = {
    "chance": _ROUNDED,
    "observation": _ROUNDED,
    "decision": np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]),
    "utility": np.array([[-1, -0.75, 0.75, 1, 0.75, -0.75, -1], [0, -1, -1, 0, 1, 1, 0]]),
}
# An arrow that passes this many rows goes straight, rather than take a lane in each.
_LONGEST_LANE = 8


def network(network: Network, drawing: Drawing) -> Spec:
    graph = network.graph
    rows, paths = _rows_and_paths(graph)
    figure = Figure(drawing.width, drawing.height)
    nodes = len(graph.names)
    halves = [np.clip(len(label(name)) * CHARACTER_PIXELS + 34, _NARROWEST, _WIDEST) / 2 for name in graph.names]
    widths = [np.array([2 * halves[stop] + 24 if stop < nodes else 26 for stop in row]) for row in rows]
    figure.width = max(drawing.width - 16, int(max(own.sum() for own in widths)))
    figure.height = _ROW_PIXELS * (len(rows) - 1) + 2 * _HALF_HEIGHT + 8
    place: dict[int, Floats] = {}
    for level, (row, own) in enumerate(zip(rows, widths, strict=True)):
        own = own + min(70, (figure.width - own.sum()) / len(row))
        across = (figure.width - own.sum()) / 2 + own.cumsum() - own / 2
        place |= {
            stop: np.array([x, _HALF_HEIGHT + 4 + level * _ROW_PIXELS]) for stop, x in zip(row, across, strict=True)
        }

    pixels = {"x": field("x", scale=None), "y": field("y", scale=None)}
    arrows = [_arrow([place[stop] for stop in path], halves[path[0]], halves[path[-1]]) for path in paths]
    for name, informs, dash in (("causes", False, [1, 0]), ("informs", True, [5, 4])):
        own_arrows = (
            {"arrow": at, "x": line[0], "y": line[1]}
            for at, (path, line) in enumerate(zip(paths, arrows, strict=True))
            if (graph.kinds[path[-1]] == "decision") == informs
        )
        style = {"color": GREY, "strokeWidth": 1.4, "strokeDash": dash, "interpolate": "basis"}
        figure.layer(figure.data(name, own_arrows), "line", style, detail={"field": "arrow"}, **pixels)
    heads = ({"x": line[0, -1], "y": line[1, -1], "angle": _bearing(line[:, -1] - line[:, -2])} for line in arrows)
    style = {"shape": "triangle", "filled": True, "size": 60, "opacity": 1, "color": GREY}
    figure.layer(figure.data("heads", heads), "point", style, angle=field("angle", scale=None), **pixels)

    outlines = [
        _OUTLINES[kind] * [[halves[at]], [_HALF_HEIGHT]] + place[at][:, None] for at, kind in enumerate(graph.kinds)
    ]
    shapes = (
        {"node": at, "series": _KINDS[kind], "x": outline[0], "y": outline[1]}
        for at, (kind, outline) in enumerate(zip(graph.kinds, outlines, strict=True))
    )
    legend = figure.series(list(_KINDS.values()), [colour(at) for at in (0, 3, 1, 2)], [[1, 0], [3, 5], [1, 0], [1, 0]])
    style = {"strokeWidth": 2, "strokeCap": "round"}
    figure.layer(figure.data("outlines", shapes), "line", style, detail={"field": "node"}, **pixels, **legend)
    names = ({"name": label(name), "x": place[at][0], "y": place[at][1]} for at, name in enumerate(graph.names))
    figure.layer(figure.data("nodes", names), "text", {"limit": _WIDEST - 34}, text="name", **pixels)
    figure.notes.append("A solid arrow is an influence. A dashed one is what a decision knows.")
    return figure.spec(drawing.title or "The network")


def _rows_and_paths(graph: Graph) -> tuple[list[list[int]], list[list[int]]]:
    """Rows of stops, and each arrow's stops. A stop is a node or, numbered after them, a lane for a passing arrow."""
    level = [0] * len(graph.names)
    for node in graph.order:
        level[node] = max((level[parent] + 1 for parent in graph.parents[node]), default=0)
    for node in reversed(graph.order):
        level[node] = min((level[child] - 1 for child in graph.children[node]), default=level[node])
    paths = []
    for child, parents in enumerate(graph.parents):
        for parent in parents:
            passed = range(level[parent] + 1, level[child])
            lanes = range(len(level), len(level) + (len(passed) if len(passed) < _LONGEST_LANE else 0))
            level += passed[: len(lanes)]
            paths.append([parent, *lanes, child])
    rows: list[list[int]] = [[] for _ in range(max(level) + 1)]
    for stop, own in enumerate(level):
        rows[own].append(stop)
    _untangle(rows, paths)
    return rows, paths


def _untangle(rows: list[list[int]], paths: list[list[int]]) -> None:
    """The barycentre heuristic: sort each row by its stops' neighbours' mean position, so that few arrows cross."""
    above: dict[int, list[int]] = {}
    below: dict[int, list[int]] = {}
    for upper, lower in (step for path in paths for step in pairwise(path)):
        above.setdefault(lower, []).append(upper)
        below.setdefault(upper, []).append(lower)
    across = {stop: at - len(row) / 2 for row in rows for at, stop in enumerate(row)}
    for ordered, neighbours in [(rows[::-1], below), (rows, above)] * _SWEEPS:
        for row in ordered:
            pulls = {stop: [across[other] for other in neighbours.get(stop, [stop])] for stop in row}
            row[:] = sorted(row, key={stop: sum(own) / len(own) for stop, own in pulls.items()}.__getitem__)
            across |= {stop: at - len(row) / 2 for at, stop in enumerate(row)}


def _arrow(stops: list[Floats], first_half: float, last_half: float) -> Floats:
    """From under the parent to above the child, each end shifted toward the other, and straight through its lanes."""

    def rim(node: Floats, toward: Floats, half: float, down: float) -> Floats:
        return np.array([node[0] + np.clip((toward[0] - node[0]) / 5, -half / 2, half / 2), node[1] + down])

    lanes = [lane + np.array([0, down]) for lane in stops[1:-1] for down in (-_HALF_HEIGHT, _HALF_HEIGHT)]
    start = rim(stops[0], stops[1], first_half, _HALF_HEIGHT)
    end = rim(stops[-1], stops[-2], last_half, -_HALF_HEIGHT - 4)
    return np.array([start, *lanes, end]).T


def _bearing(step: Floats) -> float:
    return float(np.degrees(np.arctan2(step[0], -step[1])))
