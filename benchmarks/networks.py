"""Decision networks, beside pyAgrum. Both sides start from the same lists and end with the policy as Python data."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from scipy.special import ndtr

import cutwise
from benchmarks.harness import CUTWISE, Row, best, cutwise_server, run_command
from benchmarks.peers import agrum
from benchmarks.peers.agrum import Network

_BINS = 10_000
_EXAMPLE = Path(__file__).parents[1] / "examples" / "network-production-lines.json"


def _with_pyagrum_in_bins(network: Network, bins: int = _BINS, ends: tuple[float, float] = (-5, 20)) -> float:
    edges = np.concatenate([[-np.inf], np.linspace(*ends, bins - 1), [np.inf]])

    def cut(cell: Any, depth: int) -> Any:
        if depth:
            return np.broadcast_arrays(*(cut(inner, depth - 1) for inner in cell or [None]))
        # A reading that is not taken says nothing.
        return np.diff(ndtr((edges - cell["mean"]) / cell["sd"])) if cell else np.full(bins, 1 / bins)

    nodes = [
        node | {"type": "chance", "states": range(bins), "table": cut(node["table"], len(node["parents"]))}
        if node["type"] == "observation"
        else node
        for node in network["nodes"]
    ]
    return agrum.solve({"nodes": nodes})


class _Builder:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.nodes: list[dict[str, Any]] = []
        self.sizes: dict[str, int] = {}

    def add(self, kind: str, parents: list[str], size: int = 0) -> str:
        name, shape = f"n{len(self.nodes)}", [self.sizes[parent] for parent in parents if parent in self.sizes]
        node: dict[str, Any] = {"name": name, "type": kind, "parents": parents}
        if size:
            node["states"], self.sizes[name] = [f"s{state}" for state in range(size)], size
        if kind == "chance":
            node["table"] = self.rng.dirichlet(np.ones(size), shape).tolist()
        elif kind == "utility":
            node["table"] = self.rng.normal(0, 10, shape).tolist()
        elif kind == "observation":
            node["table"] = [{"family": "normal", "mean": 2 * state, "sd": 1} for state in range(shape[0])]
        self.nodes.append(node)
        return name

    def some(self, count: int, window: int) -> list[str]:
        recent = list(self.sizes)[-window:]
        return self.rng.choice(recent, min(count, len(recent)), replace=False).tolist()

    def inspect(self, part: str, known: list[str]) -> Network:
        verdict = self.add("decision", [*known, self.add("observation", [part])], 2)
        self.add("utility", [part, verdict])
        self.nodes[-1]["table"] = [[10, -2], [-90, -2]]
        return {"nodes": self.nodes}


def random_network(count: int, seed: int) -> Network:
    """Chance nodes of two or three states with two nearby parents, and up to three decisions, each with a payoff."""
    builder, decisions = _Builder(seed), list[str]()
    stages = min(3, max(1, count // 10))
    for _ in range(stages):
        for _ in range(count // stages - 2):
            builder.add("chance", builder.some(2, 6), int(builder.rng.integers(2, 4)))
        seen, hidden = builder.some(2, 3)
        decisions.append(builder.add("decision", [seen, *decisions[-1:]], 2))
        builder.add("utility", [hidden, decisions[-1]])
    while len(builder.nodes) < count:
        builder.add("chance", builder.some(2, 6), 2)
    return {"nodes": builder.nodes}


def _sequence(stages: int) -> Network:
    """A state that is seen and acted on again and again. Each decision remembers all that went before."""
    builder = _Builder(0)
    state, decision = builder.add("chance", [], 3), list[str]()
    for _ in range(stages):
        decision = [builder.add("decision", [state, *decision], 2)]
        builder.add("utility", [state, *decision])
        state = builder.add("chance", [state, *decision], 3)
    return {"nodes": builder.nodes}


def _grid(side: int) -> Network:
    builder, cells = _Builder(0), dict[tuple[int, int], str]()
    for row, column in np.ndindex(side, side):
        parents = [cells[near] for near in ((row - 1, column), (row, column - 1)) if near in cells]
        cells[row, column] = builder.add("chance", parents, 2)
    builder.add("utility", [cells[side - 1, side - 1], builder.add("decision", [cells[0, 1]], 2)])
    return {"nodes": builder.nodes}


def _chain(length: int) -> Network:
    builder = _Builder(0)
    for _ in range(length):
        last = builder.add("chance", builder.some(1, 1), 2)
    for node in builder.nodes[1:]:
        node["table"] = [[0.99, 0.01], [0.02, 0.98]]
    return builder.inspect(last, [])


def _contexts() -> Network:
    builder = _Builder(0)
    known = [builder.add("chance", [], 10) for _ in range(3)]
    return builder.inspect(builder.add("chance", known, 2), known)


def _beside_pyagrum(
    what: str, networks: list[Network], peer: Any, name: str, target: float, slack: float, rounds: int = 9
) -> Row:
    for network in networks:
        if abs(cutwise.solve_network(network).expected_utility - peer(network)) > slack:
            raise RuntimeError(f"The two answers differ for: {what}")
    times = [
        best(partial(cutwise.solve_network, network), partial(peer, network), rounds=rounds) for network in networks
    ]
    ours, theirs = np.mean(times, axis=0).tolist()
    return Row(what, "Python", ours, name, theirs, target_ratio=target)


def measure() -> Iterator[Row]:
    lines = orjson.loads(_EXAMPLE.read_bytes())
    for what, network in (("one reading", _chain(1)), ("one reading, 3 contexts, a hidden nuisance", lines)):
        peer = f"pyAgrum at {_BINS:,} bins"
        yield _beside_pyagrum(f"Solve a network: {what}", [network], _with_pyagrum_in_bins, peer, 10, 1e-4)
    again = orjson.loads(_EXAMPLE.with_name("network-measure-again.json").read_bytes())
    binned = partial(_with_pyagrum_in_bins, bins=1000, ends=(-2, 13))
    yield _beside_pyagrum(
        "Solve a network: a retest", [again], binned, "pyAgrum at 1,000 bins a reading", 20, 1e-4, rounds=2
    )
    for count in (5, 10, 20, 50, 100):
        what = f"Solve a discrete network of {count} nodes, with the value of knowing each (pyAgrum: without)"
        yield _beside_pyagrum(
            what, [random_network(count, seed) for seed in range(10)], agrum.solve, "pyAgrum", 2, 1e-9
        )
    for what, network in (
        ("a 10 by 10 grid", _grid(10)),
        ("6 decisions in sequence", _sequence(6)),
        ("9 decisions in sequence", _sequence(9)),
        ("33 decisions in sequence", _sequence(33)),
    ):
        yield _beside_pyagrum(f"Solve a discrete network: {what}", [network], agrum.solve, "pyAgrum", 2, 1e-9)
    for what, network in (("a chain of 200 chance nodes", _chain(200)), ("1,000 contexts", _contexts())):
        [seconds] = best(partial(cutwise.solve_network, network), rounds=3)
        yield Row(f"Solve a network: a reading and {what}", "Python", seconds, target=1)
    [seconds] = best(partial(cutwise.query_network, random_network(100, 0), {"n99": "s0"}))
    yield Row("Query a discrete network of 100 nodes", "Python", seconds)

    with cutwise_server() as server:
        for what, network in (("3 contexts", lines), ("1,000 contexts", _contexts())):
            [seconds] = best(partial(server.post, "/v1/networks/solve", orjson.dumps(network)), rounds=3)
            yield Row(f"Solve a network: a reading and {what}", "HTTP", seconds, target=1)
    seconds, peak = run_command(*CUTWISE, "networks", "solve", _EXAMPLE)
    yield Row("Solve a network: a reading and 3 contexts", "command line", seconds, peak_bytes=peak)
