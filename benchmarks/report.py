"""A report through each interface. A command and a server's first report also pay for the renderer's start."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import cutwise
from benchmarks.harness import CUTWISE, Row, best, cutwise_server, run_command
from benchmarks.uploads import form_of

WELDS = Path(__file__).parents[1] / "examples" / "welds.csv"
TARGET = 2


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for rows, markers, kind in (200, 1, "fit"), (100_000, 1, "fit"), (10_000, 5, "compare"):
        labels = rng.random(rows) < 0.3
        request = {"values": rng.normal(labels[:, None], size=(rows, markers)), "labels": labels}
        seconds = best(partial(cutwise.report, request, kind=kind), rounds=3)
        yield Row(f"{kind.title()}, {rows:,} rows of {markers}", "Python", *seconds, target=TARGET)
    with cutwise_server() as server:
        body, content_type = form_of(WELDS.read_bytes(), label="outcome", features="echo")
        post = partial(server.request, "POST", "/v1/report/file", body, content_type=content_type)
        start = time.perf_counter()
        post()
        yield Row("Fit to a file, the server's first", "HTTP", time.perf_counter() - start, target=TARGET)
        yield Row("Fit to a file", "HTTP", *best(post, rounds=3), target=TARGET)
    with tempfile.TemporaryDirectory() as folder:
        words = "report", WELDS, "--label", "outcome", "--feature", "echo", "-o", Path(folder, "welds.html")
        seconds, peak = min(run_command(*CUTWISE, *words) for _ in range(3))
        yield Row("Fit to a file", "command line", seconds, target=TARGET, peak_bytes=peak)
