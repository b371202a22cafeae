"""The page in a real browser, and the charts beside matplotlib."""

import io
import shutil
import statistics
import threading
import time
from collections.abc import Iterator

import numpy as np
import orjson
from playwright.sync_api import Browser, FilePayload, Page, sync_playwright

import cutwise
from benchmarks.harness import Row, Server, best, cutwise_server, median
from benchmarks.networks import random_network

PROBLEM = {
    "classes": [
        {"name": "sound", "prior": 0.9, "distribution": {"family": "normal", "mean": 3, "sd": 1}},
        {"name": "cracked", "prior": 0.1, "distribution": {"family": "gamma", "shape": 20, "rate": 3}},
    ],
    "costs": [[0, 4], [60, 0]],
}
_OPENINGS, _EDITS = 5, 25
_WINDOW_SECONDS = 2

# Each script waits for the frame after the change, so that painting counts.
_NOTE_FIRST_CHART = """
window.firstChart = new Promise((resolve) => new MutationObserver((_, observer) => {
  if (!document.querySelector(".chart[data-kind] svg")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
}).observe(document, { subtree: true, attributes: true }));
"""
_TIME_ONE_CHANGE = """
(control, value) => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
  }).observe(document.querySelector(".drawing"), { subtree: true, attributes: true, childList: true });
  if (control.role === "slider") return control.dispatchEvent(new KeyboardEvent("keydown", { key: value }));
  control.value = value;
  control.dispatchEvent(new Event("input"));
})
"""
_TIME_ONE_FINDING = """
(bar) => new Promise((resolve) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - start) / 1000)));
  }).observe(bar.querySelector("b"), { subtree: true, characterData: true, childList: true });
  bar.click();
})
"""


def measure() -> Iterator[Row]:
    with cutwise_server() as server:
        with sync_playwright() as playwright:
            yield from _page(playwright.chromium.launch(executable_path=shutil.which("chromium")), server)
        yield from _classifying_beside_pictures(server)
    yield from _charts()


def _opened(browser: Browser, server: Server) -> tuple[Page, float]:
    """A new context has an empty cache."""
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.add_init_script(_NOTE_FIRST_CHART)
    # Chromium spends longer on building a new window than on the page. A person's window is already open.
    time.sleep(_WINDOW_SECONDS)
    page.goto(server.url)
    seconds = page.evaluate("window.firstChart")
    page.get_by_label("Criterion").wait_for()
    return page, seconds


def _page(browser: Browser, server: Server) -> Iterator[Row]:
    times = []
    for _ in range(_OPENINGS):
        page, seconds = _opened(browser, server)
        times.append(seconds)
        page.context.close()
    yield Row("First chart, for the server's first visitor", "browser", times[0], target=1)
    yield Row("First chart, with an empty cache", "browser", statistics.median(times[1:]), target=1)
    page, _ = _opened(browser, server)
    changes = {
        "a typed number": (page.get_by_label("Mean").first, [f"{3 + step / 50}" for step in range(_EDITS)]),
        "a typed name": (page.get_by_label("Name").first, [f"part {step}" for step in range(_EDITS)]),
        "a moved threshold": (page.get_by_role("slider"), ["ArrowRight"] * _EDITS),
    }
    for what, (control, values) in changes.items():
        seconds = statistics.median(control.evaluate(_TIME_ONE_CHANGE, value) for value in values)
        yield Row(f"Showing {what}", "browser", seconds, target=0.1)
    yield _finding(page)


def _finding(page: Page) -> Row:
    """From a click on a state until the new beliefs are painted. Every other click takes the finding back."""
    page.get_by_role("link", name="Network").click()
    file: FilePayload = {"name": "network.json", "mimeType": "", "buffer": orjson.dumps(random_network(30, seed=1))}
    page.get_by_label("Drop a network").set_input_files(file)
    bar = page.get_by_label("Chance node n5", exact=True).get_by_role("button", name="%").first
    seconds = statistics.median(bar.evaluate(_TIME_ONE_FINDING) for _ in range(_EDITS))
    return Row("Showing a finding in a network of 30 nodes", "browser", seconds, target=0.1)


def _classifying_beside_pictures(server: Server) -> Iterator[Row]:
    server.request("PUT", "/v1/classifiers/bench", orjson.dumps(PROBLEM))
    finished = threading.Event()

    def draw() -> None:
        while not finished.is_set():
            server.post("/v1/charts/densities?format=png", orjson.dumps({"problem": PROBLEM}))

    def classify() -> None:
        server.post("/v1/classifiers/bench/classify", b'{"observations": [4.2]}')

    (idle,) = median(classify, rounds=500)
    drawer = threading.Thread(target=draw)
    drawer.start()
    time.sleep(2)
    (busy,) = median(classify, rounds=2000)
    finished.set()
    drawer.join()
    yield Row("Classify one observation while PNGs render", "HTTP", busy, "the same, idle", idle, target_ratio=0.5)


def _charts() -> Iterator[Row]:
    from matplotlib.figure import Figure
    from scipy import stats

    def by_hand(format: str) -> None:
        """The same picture, given the threshold."""
        figure = Figure(figsize=(7.2, 4.2), layout="constrained")
        axes, x, threshold = figure.subplots(), np.linspace(0, 12, 300), 4.4
        sound, cracked = 0.9 * stats.norm.pdf(x, 3), 0.1 * stats.gamma.pdf(x, 20, scale=1 / 3)
        for name, y, wrong in (("sound", sound, x >= threshold), ("cracked", cracked, x < threshold)):
            axes.plot(x, y, label=name)
            axes.fill_between(x, y, where=wrong, alpha=0.5)
        axes.axvline(threshold)
        axes.set(title="The classes and the rule", xlabel="Observation", ylabel="Density")
        axes.legend()
        figure.savefig(io.BytesIO(), format=format, dpi=200)

    yield Row("Solve and chart, as Vega-Lite", "Python", *best(lambda: cutwise.chart("densities", PROBLEM)))
    for format in ("svg", "png"):
        ours, theirs = best(
            lambda format=format: cutwise.chart("densities", PROBLEM, format=format),
            lambda format=format: by_hand(format),
        )
        yield Row(f"Solve and chart, as {format.upper()}", "Python", ours, "matplotlib, by hand", theirs)
