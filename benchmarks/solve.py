"""Solving, criteria, queries and sensitivity. Every call gets a problem of its own."""

import json
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import ndtri

import cutwise
from benchmarks.harness import CUTWISE, Row, best, cutwise_server, free_port, median, run_command, serving
from benchmarks.peers import binned_diagram, scipy_script
from cutwise.contract import limits

Problem = dict[str, Any]

SCRIPT = "scipy.stats script"
CLASS_COUNTS = {2: 101, 5: 51, 20: 11}
"""With the rounds that each is timed for."""
EDGES = np.arange(71.0)
# Each family's parameters for a class that lies near x, which is between 3 and 70.
FAMILIES: dict[str, Callable[[float], dict[str, Any]]] = {
    "normal": lambda x: {"mean": x, "sd": 1 + x / 50},
    "lognormal": lambda x: {"log_mean": math.log(x), "log_sd": 1 / x},
    "exponential": lambda x: {"scale": x / 10},
    "gamma": lambda x: {"shape": x * x, "rate": x},
    "weibull": lambda x: {"shape": x, "scale": x},
    "rayleigh": lambda x: {"scale": x},
    "beta": lambda x: {"alpha": x, "beta": 75 - x},
    "uniform": lambda x: {"lower": x - 2, "upper": x + 2 + x / 50},
    "triangular": lambda x: {"lower": x - 3, "mode": x, "upper": x + 4},
    **dict.fromkeys(("laplace", "logistic", "cauchy", "gumbel"), lambda x: {"location": x, "scale": 1}),
    "student_t": lambda x: {"df": 5, "location": x, "scale": 1},
    "poisson": lambda x: {"mean": x},
    "binomial": lambda x: {"n": 100, "p": x / 100},
    "histogram": lambda x: {"edges": EDGES.tolist(), "weights": peak_at(x)},
    "empirical": lambda x: {"values": EDGES[1:].tolist(), "weights": peak_at(x)},
    "measured": lambda x: {"true_value": normal(x, 1), "noise_sd": 0.5},
    "mixture": lambda x: {"components": [{"weight": 1, "distribution": normal(x + at, 1)} for at in (0, 1.5)]},
    "kde": lambda x: {"values": (x + ndtri(np.linspace(0.01, 0.99, 200))).tolist(), "bandwidth": 0.4},
}
CRITERIA = {
    3: [
        {"type": "fixed", "thresholds": [3, 7], "actions": ["c0", "c1", "c2"]},
        {"type": "minimax"},
        {"type": "youden"},
        {"type": "expected_utility", "limits": [{"action": "c1", "max": 0.15}]},
    ],
    2: [
        {"type": "equal_error"},
        {"type": "balanced_cost"},
        {"type": "neyman_pearson", "class": "c0", "max_error": 0.01},
        {"type": "precision", "positive": "c1", "min_precision": 0.97},
        {"type": "f_beta", "positive": "c1"},
        {"type": "mcc"},
        {"type": "closest_top_left"},
    ],
}


def problem_of(distributions: list[dict[str, Any]], **terms: Any) -> Problem:
    return {"classes": [{"name": f"c{at}", "distribution": each} for at, each in enumerate(distributions)], **terms}


def normal(mean: float, sd: float) -> dict[str, Any]:
    return {"family": "normal", "mean": mean, "sd": sd}


def peak_at(x: float) -> list[float]:
    return (1 / (1 + (EDGES[1:] - x) ** 4)).tolist()


def normals(count: int, random: np.random.Generator) -> Problem:
    """Near N(2, 1), N(5, 2), N(8, 1) and so on."""
    return problem_of(
        [normal(random.normal(2 + 3 * at, 0.2), (1 + at % 2) * random.uniform(0.9, 1.1)) for at in range(count)]
    )


def skewed(random: np.random.Generator) -> Problem:
    a, b, c = random.uniform(0.9, 1.1, 3).tolist()
    gamma, weibull = {"family": "gamma", "shape": 4 * a, "rate": 2}, {"family": "weibull", "shape": 7, "scale": 9 * c}
    return problem_of([gamma, {"family": "lognormal", "log_mean": 1.6 * b, "log_sd": 0.3}, weibull])


def of_family(family: str, count: int, random: np.random.Generator) -> Problem:
    places = random.normal(4 + 3 * np.arange(count), 0.2).tolist()
    return problem_of([{"family": family, **FAMILIES[family](x)} for x in places])


def race(
    draw: Callable[[np.random.Generator], Any], *solvers: Callable[[Any], object], rounds: int = 201
) -> list[float]:
    """Each solver's median time on the same fresh problems, call by call in turn."""
    random = np.random.default_rng(0)
    problems = [draw(random) for _ in range(rounds + 1)]
    return median(*(map(solver, problems).__next__ for solver in solvers), rounds=rounds)


def measure() -> Iterator[Row]:
    yield from in_python()
    yield from criteria_and_questions()
    yield from large_samples()
    with tempfile.TemporaryDirectory() as folder:
        yield from through_the_command_line(Path(folder, "problem.json"))
    yield from over_http()


def in_python() -> Iterator[Row]:
    for what, draw, peer, solver, agreement, rounds, target in [
        ("three normal classes", partial(normals, 3), SCRIPT, scipy_script.solve, 1e-8, 501, 10),
        ("gamma, lognormal and Weibull classes", skewed, SCRIPT, scipy_script.solve, 1e-8, 501, 10),
        ("three normal classes", partial(normals, 3), "pyAgrum, 10,000 bins", binned_diagram.solve, 1e-5, 51, 40),
        *(
            (
                f"{count} classes: {family}",
                partial(of_family, family, count),
                SCRIPT,
                scipy_script.solve,
                1e-3,
                rounds,
                10,
            )
            for family in FAMILIES
            for count, rounds in CLASS_COUNTS.items()
        ),
    ]:
        check = draw(np.random.default_rng(1))
        np.testing.assert_allclose(solver(check)["error_rate"], cutwise.solve(check).error_rate, atol=agreement)
        ours, theirs = race(draw, cutwise.solve, solver, rounds=rounds)
        yield Row(f"Solve {what}", "Python", ours, peer, theirs, target_ratio=target)


def criteria_and_questions() -> Iterator[Row]:
    def solving(**terms: Any) -> Callable[[Problem], object]:
        return lambda problem: cutwise.solve(problem | terms)

    evidence = {"result": "error", "observation": {"lower": 3, "upper": 7}}
    contenders = [
        *(
            (
                f"Criterion {'limits' if 'limits' in criterion else criterion['type']}",
                count,
                solving(criterion=criterion),
            )
            for count, criteria in CRITERIA.items()
            for criterion in criteria
        ),
        ("An ordered rule", 3, solving(order="auto")),
        ("A query", 3, partial(cutwise.query, evidence=evidence)),
    ]
    for what, count, solver in contenders:
        ours, plain = race(partial(normals, count), solver, cutwise.solve)
        yield Row(f"{what}, {count} classes", "Python", ours, "a plain solve", plain, target_ratio=0.1)
    (ours,) = race(partial(normals, 3), cutwise.sensitivity, rounds=51)
    yield Row("Sensitivity to every prior and payoff, 3 classes", "Python", ours, target=0.1)


def large_samples() -> Iterator[Row]:
    random = np.random.default_rng(0)
    small, large = (
        problem_of([{"family": "empirical", "values": random.normal(2 * at, 1, points // 5)} for at in range(5)])
        for points in (100_000, 1_000_000)
    )
    ours, tenth = best(partial(cutwise.solve, large), partial(cutwise.solve, small), rounds=3)
    what = "An ordered rule on 1,000,000 points, 5 actions, with the sort"
    yield Row(what, "Python", ours, "10 times our time on 100,000", 10 * tenth, target_ratio=0.7)


def largest_problems() -> Iterator[tuple[str, Problem]]:
    random, count, bins = np.random.default_rng(0), limits.CLASSES.value, limits.BINS.value
    costs = (random.uniform(1, 2, (count, count)) * (1 - np.eye(count))).tolist()

    def mixture() -> dict[str, Any]:
        parts = random.uniform([0, 0.2], [100, 2], (limits.COMPONENTS.value // count, 2)).tolist()
        return {"family": "mixture", "components": [{"weight": 1, "distribution": normal(*part)} for part in parts]}

    def histogram(start: float) -> dict[str, Any]:
        weights = np.exp(-(np.linspace(-4, 4, bins) ** 2) / 2) * random.uniform(0.9, 1.1, bins)
        edges = np.linspace(start, start + 8, bins + 1)
        return {"family": "histogram", "edges": edges.tolist(), "weights": weights.tolist()}

    yield "2,000 mixture components", problem_of([mixture() for _ in range(count)], costs=costs)
    yield "10,000 bins each", problem_of([histogram(at + random.random()) for at in range(count)], costs=costs)


def through_the_command_line(path: Path) -> Iterator[Row]:
    path.write_text(json.dumps(normals(3, np.random.default_rng(0))))
    commands = [(*CUTWISE, "solve", path), (sys.executable, scipy_script.__file__, path)]
    rounds = [[run_command(*words) for words in commands] for _ in range(5)]
    (ours, peak), (theirs, _) = map(min, zip(*rounds, strict=True))
    yield Row("Solve three normal classes", "command line", ours, SCRIPT, theirs, target_ratio=2, peak_bytes=peak)
    for what, problem in largest_problems():
        path.write_text(json.dumps(problem))
        seconds, peak = run_command(*CUTWISE, "solve", path, "--json")
        yield Row(f"Solve 100 classes and actions, {what}", "command line", seconds, target=10, peak_bytes=peak)


def over_http() -> Iterator[Row]:
    port = free_port()
    words = [sys.executable, "-m", "uvicorn", "benchmarks.peers.scripts_route:app", "--no-access-log", f"--port={port}"]
    with cutwise_server() as server, serving(words, port, "/docs") as route:

        def posting(path: str, **fields: Any) -> Callable[[Problem], object]:
            return lambda problem: server.post(path, json.dumps({"problem": problem, **fields}).encode())

        for count, what in ((3, "three"), (20, "twenty")):
            ours, theirs = race(
                lambda random, count=count: json.dumps(normals(count, random)).encode(),
                partial(server.post, "/v1/solve"),
                partial(route.post, "/solve"),
            )
            yield Row(f"Solve {what} normal classes", "HTTP", ours, f"{SCRIPT} in FastAPI", theirs, target_ratio=2)
        questions = posting("/v1/query", evidence={"result": "error"}), posting("/v1/sensitivity")
        query, sensitivity = race(partial(normals, 3), *questions, rounds=51)
        yield Row("A query, 3 classes", "HTTP", query)
        yield Row("Sensitivity to every prior and payoff, 3 classes", "HTTP", sensitivity, target=0.1)
