"""Large files: fitting and classifying them, beside MLServer and a script."""

import io
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import CUTWISE, Row, Server, best, cutwise_server, run_command
from benchmarks.peers.servers import MLSERVER_PATH, mlserver, mlserver_body
from benchmarks.uploads import form_of

PEER_SCRIPT = """
import sys, pandas
from sklearn.metrics import roc_curve
rows = pandas.read_csv(sys.argv[1], usecols=["outcome", "x"], dtype={"outcome": "category"})
faulty = (rows["outcome"] == "faulty").to_numpy()
false_alarms, hits, cutoffs = roc_curve(faulty, rows["x"])
print(cutoffs[(false_alarms * (1 - faulty.mean()) + (1 - hits) * faulty.mean()).argmin()])
"""
EVENTS = {
    "classes": [
        {"name": name, "distribution": {"family": "normal", "mean": mean, "sd": sd}}
        for name, mean, sd in (("e1", 2, 1), ("e2", 5, 2), ("e3", 8, 1))
    ]
}


def parts(rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    faulty = rng.random(rows) < 0.1
    labels = pl.Series(["good", "faulty"]).gather(faulty.astype(np.uint8))
    return pl.DataFrame({"id": np.arange(rows), "outcome": labels, "x": rng.normal(3 + 3 * faulty, 1 + faulty)})


def saved(frame: pl.DataFrame, kind: str, **options: object) -> bytes:
    file = io.BytesIO()
    getattr(frame, f"write_{kind}")(file, **options)
    return file.getvalue()


def family_peaks(pid: int) -> Iterator[int]:
    """The peak resident bytes of a process and of each of its living descendants, on Linux."""
    status = Path(f"/proc/{pid}/status")
    try:
        yield 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
        children = " ".join(file.read_text() for file in status.parent.glob("task/*/children"))
    except (OSError, IndexError):
        return
    for child in children.split():
        yield from family_peaks(int(child))


def timed_with_peak(server: Server, path: str, body: bytes, content_type: str) -> tuple[float, int | None]:
    """A worker that grew large is replaced at once, so memory is watched while the request runs."""
    with ThreadPoolExecutor(1) as pool:
        timing = pool.submit(best, partial(server.post, path, body, content_type=content_type), rounds=2, warm_up=False)
        peak = 0
        while not wait([timing], timeout=0.02).done:
            peak = max(peak, sum(family_peaks(server.pid)))
    return timing.result()[0], peak or None


def fitting(frame: pl.DataFrame) -> Iterator[Row]:
    kinds = {
        "CSV": ("csv", {}),
        "CSV with decimal commas": ("csv", {"separator": ";", "decimal_comma": True}),
        "Parquet": ("parquet", {}),
    }
    for name, (kind, options) in kinds.items():
        form = form_of(saved(frame, kind, **options), label="outcome", features="x")
        with cutwise_server() as server:
            seconds, peak = timed_with_peak(server, "/v1/fit/file", *form)
        yield Row(f"Fit {frame.height:,} rows of {name}", "HTTP", seconds, target=10, peak_bytes=peak)
        if name == "CSV" and peak:
            yield Row(f"Memory to fit {frame.height:,} rows of CSV", "HTTP", peak, unit="B", target=1.5 * 2**30)


def classifying(readings: pl.DataFrame) -> Iterator[Row]:
    kinds = {"Arrow": ("ipc", 3), "Parquet": ("parquet", 2), "CSV": ("csv", 2)}
    with cutwise_server() as server, mlserver() as peer:
        server.request("PUT", "/v1/classifiers/events", json.dumps(EVENTS).encode())
        forms = [form_of(saved(readings, kind)) for kind, _ in kinds.values()]
        *ours, theirs = best(
            *(
                partial(server.post, "/v1/classifiers/events/classify/file", body, content_type=kind)
                for body, kind in forms
            ),
            partial(peer.post, MLSERVER_PATH, mlserver_body(readings["x"].to_list())),
            rounds=3,
        )
    for (name, (_, ratio)), seconds in zip(kinds.items(), ours, strict=True):
        what = f"Classify {readings.height:,} rows of {name}"
        yield Row(what, "HTTP", seconds, "MLServer, on JSON", theirs, target_ratio=ratio)


def fitting_by_command(frame: pl.DataFrame) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "parts.csv")
        frame.write_csv(path)
        ours = (*CUTWISE, "fit", path, "--label", "outcome", "--feature", "x")
        seconds, peak = min(run_command(*ours) for _ in range(2))
        theirs = min(run_command(sys.executable, "-c", PEER_SCRIPT, path)[0] for _ in range(2))
    what, peer = f"Fit and cross-validate {frame.height:,} rows of CSV", "pandas and roc_curve, fit only"
    yield Row(what, "command line", seconds, peer, theirs, target_ratio=2, peak_bytes=peak)


def measure() -> Iterator[Row]:
    frame = parts(5_000_000)
    yield from classifying(frame.head(1_000_000).select("x"))
    yield from fitting(frame)
    yield from fitting_by_command(frame)
