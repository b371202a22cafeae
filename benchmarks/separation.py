"""A separator trial through each interface."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import orjson

import cutwise
from benchmarks.harness import CUTWISE, Row, cutwise_server, median, run_command
from benchmarks.uploads import form_of

SIEVES = Path(__file__).parents[1] / "examples" / "cyclone-sieves.csv"
TARGET = 0.02


def noisy_trial(classes: int) -> dict[str, list[float]]:
    rng = np.random.default_rng(classes)
    edges = np.geomspace(1, 1000, classes + 1)
    grade = 0.2 + 0.8 / (1 + (60 / edges[1:]) ** 2.5)
    feed = rng.dirichlet(np.full(classes, 5))
    streams = {"feed": feed, "fines": feed * (1 - grade), "coarse": feed * grade}
    return {"edges": edges.tolist()} | {
        name: (masses * rng.lognormal(0, 0.05, classes)).tolist() for name, masses in streams.items()
    }


def measure() -> Iterator[Row]:
    with cutwise_server() as server:
        for classes in (10, 100):
            trial, what = noisy_trial(classes), f"A separator trial of {classes} classes"
            in_python, over_http = median(
                partial(cutwise.separation, trial), partial(server.post, "/v1/separation", orjson.dumps(trial))
            )
            yield Row(what, "Python", in_python, target=TARGET)
            yield Row(what, "HTTP", over_http, target=TARGET)
        body, content_type = form_of(SIEVES.read_bytes())
        (seconds,) = median(partial(server.post, "/v1/separation/file", body, content_type=content_type))
        yield Row("A sieve table, uploaded", "HTTP", seconds, target=TARGET)
    seconds, peak = min(run_command(*CUTWISE, "separation", SIEVES) for _ in range(3))
    yield Row("A sieve table, start to finish", "command line", seconds, peak_bytes=peak)
