"""Every operation's default request at three sizes, through each interface, call by call in turn with its peer.

`python -m benchmarks.defaults fit compare` prints some operations' rows.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson

import cutwise
from benchmarks.__main__ import table_line
from benchmarks.harness import CUTWISE, Row, Server, best, cutwise_server, free_port, median, serving
from benchmarks.networks import random_network
from benchmarks.peers import scripts
from benchmarks.separation import noisy_trial

Request = dict[str, Any]

_SECONDS_A_ROW = 1


def _classes(count: int) -> Request:
    rng = np.random.default_rng(count)
    laws = [{"family": "normal", "mean": 2.5 * at + rng.random(), "sd": rng.uniform(0.8, 1.3)} for at in range(count)]
    return {"classes": [{"name": f"c{at}", "distribution": law} for at, law in enumerate(laws)]}


def _rows(count: int, features: int | None = None) -> Request:
    rng = np.random.default_rng(count)
    labels = (rng.random(count) < 0.3).astype(int)
    if features is None:
        return {"values": rng.gamma(4 + 4 * labels).round(5), "labels": labels}
    values = rng.normal(size=(count, features)) + np.outer(labels, np.linspace(0.2, 1, features))
    return {"values": values.round(5), "labels": labels}


_PAIR = {
    "classes": [
        {"name": str(label), "prior": prior, "distribution": {"family": "gamma", "shape": 4 + 4 * label, "rate": 1}}
        for label, prior in enumerate((0.7, 0.3))
    ]
}


def _observations(count: int) -> Request:
    return {"problem": _PAIR, "observations": _rows(count)["values"]}


def _unlabelled(count: int) -> Request:
    values = np.random.default_rng(count).normal(50 + 7 * (np.arange(count) % 8 == 0), 2).round(4)
    return {"values": values, "classes": ["low", "high"], "model": "normal"}


def _gauge(percent: int) -> Request:
    process, specification = {"family": "normal", "mean": 5.01, "sd": 0.04}, {"lower": 4.9, "upper": 5.1}
    return {"process": process, "specification": specification, "noise_sd": percent * 4e-4, "costs": [[0, 1], [12, 0]]}


@dataclass(frozen=True)
class Operation:
    name: str
    """Of its function in cutwise and among the peers' scripts."""
    what: str
    request: Callable[[int], Request]
    sizes: tuple[int, int, int]
    peer: str | None
    path: str | None = None
    command: tuple[str, ...] = ()
    call: Callable[[Request], object] | None = None


_CLASSES, _ROWS = (2, 6, 25), (250, 12_000, 400_000)
_SEEN = {"evidence": {"observation": {"lower": 1, "upper": 3}}}
OPERATIONS = [
    Operation("solve", "{:,} classes", _classes, _CLASSES, "scipy"),
    Operation("classify", "a batch of {:,}", _observations, (1, 2_000, 300_000), "scipy"),
    Operation("query", "{:,} classes", lambda count: {"problem": _classes(count)} | _SEEN, _CLASSES, "scipy"),
    Operation("sensitivity", "{:,} classes", lambda count: {"problem": _classes(count)}, (2, 3, 6), "scipy"),
    Operation("fit", "{:,} rows", _rows, _ROWS, "scikit-learn"),
    Operation("fit", "{:,} rows of 6", partial(_rows, features=6), (250, 12_000, 150_000), "scikit-learn"),
    Operation("fit", "{:,} rows without labels", _unlabelled, _ROWS, "scikit-learn"),
    Operation("compare", "{:,} rows of 6", partial(_rows, features=6), (250, 5_000, 80_000), "scikit-learn"),
    Operation("validate", "{:,} rows", lambda count: {"problem": _PAIR} | _rows(count), _ROWS, "scikit-learn"),
    Operation("drift", "{:,} observations", _observations, _ROWS, "scipy"),
    Operation("tolerance", "a gauge with {}% of the spread", _gauge, (15, 30, 60), "scipy"),
    Operation("separation", "{:,} size classes", noisy_trial, (8, 25, 120), "scipy"),
    Operation(
        "solve_network",
        "{:,} nodes",
        partial(random_network, seed=7),
        (8, 30, 90),
        "pyAgrum",
        "networks/solve",
        ("networks", "solve", "--json"),
    ),
    Operation(
        "query_network",
        "{:,} nodes",
        lambda count: {"network": random_network(count, 7), "evidence": {"n1": "s0"}},
        (8, 30, 90),
        None,
        "networks/query",
        ("networks", "query", "--json"),
    ),
    Operation(
        "chart",
        "{:,} classes, as SVG",
        lambda count: {"problem": _classes(count)},
        (2, 4, 9),
        "matplotlib",
        "charts/densities?format=svg",
        ("chart", "--format", "svg", "densities"),
        lambda request: cutwise.chart("densities", request["problem"], format="svg"),
    ),
    Operation("report", "{:,} rows", _rows, _ROWS, "scikit-learn and matplotlib", command=("report",)),
    Operation(
        "export",
        "{:,} classes",
        lambda count: {"problem": _classes(count), "dialect": "postgres", "features": ["x"]},
        _CLASSES,
        None,
    ),
]


def _rows_of(operation: Operation, size: int, ours: Server, theirs: Server, file: Path) -> Iterator[Row]:
    name, request = operation.name, operation.request(size)
    file.write_bytes(body := orjson.dumps(request, option=orjson.OPT_SERIALIZE_NUMPY))
    run = partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
    pairs: dict[Any, list[Callable[[], object]]] = {
        "Python": [partial(operation.call or getattr(cutwise, name), request), lambda: getattr(scripts, name)(request)],
        "HTTP": [partial(ours.post, f"/v1/{operation.path or name}", body), partial(theirs.post, f"/{name}", body)],
        "command line": [
            partial(run, [*CUTWISE, *(operation.command or (name, "--json")), file]),
            partial(run, [sys.executable, "-m", scripts.__name__, name, file]),
        ],
    }
    for interface, calls in pairs.items():
        calls = calls if operation.peer else calls[:1]
        times = best(*calls, rounds=1)
        if (rounds := min(int(_SECONDS_A_ROW / sum(times)), 101)) > 2:
            times = median(*calls, rounds=rounds, warm_up=False)
        own, *other = times
        what = f"`{name}`, {operation.what.format(size)}"
        yield Row(what, interface, own, operation.peer, *other, target_ratio=2 if other else None)


def measure(*names: str) -> Iterator[Row]:
    port = free_port()
    words = [sys.executable, "-m", "uvicorn", "benchmarks.peers.scripts_route:app", "--no-access-log", "--port"]
    with (
        cutwise_server() as ours,
        serving([*words, str(port)], port, "/docs") as theirs,
        tempfile.TemporaryDirectory() as folder,
    ):
        for operation in OPERATIONS:
            for size in operation.sizes if operation.name in names or not names else ():
                yield from _rows_of(operation, size, ours, theirs, Path(folder) / "request.json")


if __name__ == "__main__":
    for row in measure(*sys.argv[1:]):
        print(table_line("defaults", row), flush=True)
