"""Whatever the event loop takes on, or turns over to the pool, holds it for only a few milliseconds."""

import asyncio
import gc
import json
import math
import time
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax

import cutwise
from cutwise.api import batching
from cutwise.api.monitoring.metrics import Metrics
from cutwise.api.routers import solve as solve_routes
from cutwise.api.routers.classifiers import Storable, _solved
from cutwise.contract.errors import InputError
from cutwise.contract.reading import read
from cutwise.contract.writing import to_json
from cutwise.decision import workload
from cutwise.decision.predict.batch import Batch
from cutwise.decision.problem import THREE_EVENTS, TWO_FEATURES, Problem
from cutwise.decision.solve import solve
from cutwise.distributions.families.base import AnalyticFamily
from cutwise.networks.serving.classify import ClassifyRequest, classify
from cutwise.store.records import Record
from cutwise.store.rules import StoredRule
from tests.decision.random_problems import KINDS, normal, seeds, smooth
from tests.fraud import CAPPED, payments
from tests.networks.building import chance, decision, network, observation, utility

# Of processor time, with room for a slow machine.
MOST_SECONDS = 0.01


def hold(prepare):
    """The thread's processor time for `prepare()()`, and its result. A retry starts afresh, so nothing is warm."""
    for _ in range(3):
        work = prepare()
        gc.disable()
        try:
            start = time.thread_time()
            result = work()
            seconds = time.thread_time() - start
        finally:
            gc.enable()
        if seconds < MOST_SECONDS:
            break
    return seconds, result


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


def of(distributions, **fields):
    return {"classes": [{"name": f"c{n}", "distribution": each} for n, each in enumerate(distributions)], **fields}


def measured(true_value, noise_sd=0.2, **fields):
    return {"family": "measured", "true_value": true_value, "noise_sd": noise_sd, **fields}


def weibull(shape, scale):
    return {"family": "weibull", "shape": shape, "scale": scale}


def mixture(parts):
    return {"family": "mixture", "components": [{"weight": 1, "distribution": part} for part in parts]}


def formula(rng):
    """From the ordinary to the ends of what is accepted."""
    place, spread, shape = 10 ** (rng.uniform(-1, 1, 3) * rng.choice([1, 1, 2, 9]))
    return rng.choice(
        [
            normal(place, spread),
            weibull(max(shape, 0.01), spread),
            {"family": "lognormal", "log_mean": math.log(place), "log_sd": min(spread, 20)},
            {"family": "exponential", "scale": spread},
            {"family": "rayleigh", "scale": spread},
            *({"family": name, "location": place, "scale": spread} for name in ("laplace", "logistic", "gumbel")),
        ]
    )


def small_problem(rng):
    """Formulas with plain terms, and then perhaps one thing that makes for more work."""
    count, actions = int(rng.integers(2, 5)), int(rng.choice([2, 3, 4, 4, 4, 100]))
    names = [str(number) for number in range(actions)]
    problem = of([formula(rng) for _ in range(count)], actions=names)
    problem["costs"] = rng.integers(0, 100, (count, actions)).tolist()
    first = problem["classes"][0]
    match rng.integers(16):
        case 0:
            problem["order"] = "auto"
        case 1:
            problem["order"] = names[:2] * 100
        case 2:
            problem["criterion"] = {"type": "minimax"}
        case 3:
            problem["criterion"] = {"type": "expected_utility", "limits": [{"action": "0", "max": 0.1}]}
        case 4:
            first["distribution"] = KINDS[rng.choice(list(KINDS))](rng, 1)[0]
        case 5:
            first["distribution"] = measured(measured(weibull(2, 3), truncate={"lower": 0}), truncate={"upper": 4})
        case 6:
            first["distribution"] = normal(0) | {"truncate": {"lower": 50}}
        case 7:
            first["distribution"] |= {f"k{number}": None for number in range(120)}
        case 8:
            problem["costs"] = {f"k{number}": "?" for number in range(120)}
        case 9 | 10:
            problem["abstain_cost"] = rng.uniform(1, 40)
    return problem


def answered_inline(model, work, text):
    with suppress(InputError):
        return (request := solve_routes.quick_request(model, text)) and to_json(work(request))


@pytest.mark.parametrize("seed", seeds(4))
def test_no_small_problem_holds_the_loop(seed):
    rng, inline = np.random.default_rng(seed), 0
    # The first use builds pydantic's validators.
    classify(read(ClassifyRequest, {"problem": read(Problem, THREE_EVENTS), "observations": [1]}))
    for _ in range(60):
        model, work, request = Problem, solve, small_problem(rng)
        if rng.random() < 0.4:
            observations = rng.choice([1, 9, 1e9, None], rng.choice([1, 200])).tolist()
            model, work, request = ClassifyRequest, classify, {"problem": request, "observations": observations}
        if len(text := compact(request)) <= solve_routes.INLINE_BYTES:
            seconds, answer = hold(lambda: partial(answered_inline, model, work, text))  # noqa: B023
            assert seconds < MOST_SECONDS, text
            inline += bool(answer)
    assert inline > 8


def features(count, marginal):
    joint = [{"family": "independent", "marginals": [marginal(k)] * count} for k in (0, 1)]
    return of(joint, features=[f"f{number}" for number in range(count)])


def kde(rng, size, k):
    return {"family": "kde", "values": rng.normal(3 + k, 1, size).tolist()}


def halves(process):
    return of([measured(process | {"truncate": {end: 3}}) for end in ("lower", "upper")])


def with_stakes(form):
    rows = payments(1000, 0)
    return fitted(rows.values(form), rows.labels, stakes=rows.amounts, **CAPPED)


def fitted(values, labels, **fields):
    return json.loads(to_json(cutwise.fit(values, labels, validation={"folds": 0}, **fields).problem))


def learnt(rng, model, classes, width):
    labels = np.arange(20 * classes) % classes
    values = rng.normal(3, 1, (len(labels), width)) + (labels[:, None] % width == np.arange(width))
    if model == "probabilities":
        values = softmax(values, axis=1)
    return fitted(values, labels.astype(str), model=model)


def segmented(problems):
    return {"segments": [{"name": f"s{number}", **problem} for number, problem in enumerate(problems)]}


def inspection(readings, distribution):
    """A network that decides on so many readings of one state."""
    names = [f"r{number}" for number in range(readings)]
    return network(
        chance("part", ["good", "bad"], [0.8, 0.2]),
        *(observation(name, [distribution(0), distribution(1)], "part") for name in names),
        decision("fate", ["ship", "scrap"], *names),
        utility("gain", [[8, 0], [-40, 0]], "part", "fate"),
    )


RULES = {
    **{kind: lambda rng, draw=draw: of([draw(rng, 1)[0] for _ in range(3)]) for kind, draw in KINDS.items()},
    "100 classes": lambda _: of([normal(k) for k in range(100)]),
    "long names": lambda _: of([normal(0), normal(2)], actions=["\0" * 200, "b"], costs=[[0, 1], [1, 0]]),
    "measured": lambda rng: of([measured(smooth(rng, 1)[0]) for _ in range(2)]),
    "measured twice": lambda _: of([measured(measured(weibull(2, k), truncate={"lower": 0})) for k in (3, 6)]),
    "measured counts": lambda _: of([measured({"family": "poisson", "mean": 3}), normal(9)]),
    "normal tolerance": lambda _: halves(normal(3)),
    "skewed tolerance": lambda _: halves(weibull(2, 3)),
    "small kde": lambda rng: of([kde(rng, 30, k) for k in (0, 1)]),
    "large kde": lambda rng: of([kde(rng, 5000, k) for k in (0, 1)]),
    "large mixture": lambda _: of([mixture(normal(k + step / 50) for step in range(300)) for k in (0, 1)]),
    "normal features": lambda _: TWO_FEATURES,
    "many normal features": lambda _: features(60, normal),
    "skewed features": lambda _: features(2, lambda k: weibull(2, 3 + k)),
    "own score": lambda _: THREE_EVENTS | {"features": ["x", "y"], "score": {"type": "linear", "weights": [1, 2]}},
    "stakes on a score": lambda _: with_stakes("score"),
    "stakes on features": lambda _: with_stakes("features"),
    "probabilities": lambda rng: learnt(rng, "probabilities", 20, 20),
    "discriminants": lambda rng: learnt(rng, "logistic_regression", 8, 30),
    "many segments": lambda _: segmented(of([normal(0), normal(2 + k / 100)]) for k in range(200)),
    "one slow segment": lambda _: segmented([of([normal(0), normal(2)]), halves(weibull(2, 3))]),
    "network": lambda _: inspection(1, normal),
    "network of gauges": lambda _: inspection(2, lambda k: measured(weibull(2, 3 + k))),
}


def record_of(problem):
    return Record("name", 1, "", *_solved(read(Storable, problem)))


def random_batch(rng, problem):
    readings = [node["name"] for node in problem.get("nodes", ()) if node["type"] == "observation"]
    names, size = problem.get("features", readings), int(rng.choice([1, 1, 8, 32, 130, 390, 1100, 2000, 30_000]))
    size = min(size, 30_000 // len(names or [0]))
    centre, spread = rng.choice([(3, 1), (3, 1), (3000, 1000), (0, 1e12)])
    rows = rng.normal(centre, spread, (size, len(names)) if names else size).round(1).tolist()
    if readings:
        return {"observations": [dict(zip(readings, row, strict=True)) for row in rows]}
    if problem.get("score") and rng.random() < 0.5:
        rows = rng.dirichlet(np.ones(len(names)), size).round(4).tolist()
    batch = {"observations": rows, "include_posteriors": bool(rng.random() < 0.8)}
    if segments := problem.get("segments"):
        batch["segments"] = [f"s{number}" for number in rng.integers(len(segments) + 1, size=size)]
    if problem.get("costs_per_stake"):
        batch["stakes"] = (10 ** rng.uniform(-3, rng.choice([3, 12]), size)).round(3).tolist()
    match rng.integers(12):
        case 0:
            rows[-1] = None
        case 1:
            rows[-1] = "?"
        case 2:
            rows[-1] = [1]
        case 3:
            batch["observations"] = [dict(zip(names, row, strict=True)) if names else [row] for row in rows]
        case 4:
            batch |= {f"k{number}": None for number in range(size)}
        case 5:
            count = len((segments or [problem])[0]["classes"])
            batch |= {"stakes": [1] * size, "costs_per_stake": np.ones((count, count), int).tolist()}
        case 6 | 7:
            batch["ids"] = [f"{number}é" * rng.choice([1, 20]) for number in range(size)]
    return batch


def recorded_at_once(_key, _rows):
    """Writing is another thread's work."""
    commit = asyncio.get_running_loop().create_future()
    commit.set_result(None)
    return commit


async def submitted(batcher, rule, text):
    with suppress(InputError):
        return (answer := batcher.submit(rule, text)) and await answer


@pytest.mark.parametrize("kind", RULES)
@pytest.mark.parametrize("seed", seeds(1))
def test_no_call_on_a_stored_rule_holds_the_loop(kind, seed):
    rng = np.random.default_rng([seed, list(RULES).index(kind)])
    problem = RULES[kind](rng)
    record, batcher = record_of(problem), batching.MicroBatcher(Metrics(), SimpleNamespace(record=recorded_at_once))
    unused = [StoredRule.of(record)]
    with asyncio.Runner() as loop:

        def prepare(text):
            rule = unused.pop() if unused else StoredRule.of(record)
            return lambda: (loop.run(submitted(batcher, rule, text)), rule)

        for _ in range(40):
            if len(text := compact(random_batch(rng, problem))) <= batching.INLINE_BYTES:
                seconds, (answer, rule) = hold(partial(prepare, text))
                unused.append(rule)
                assert seconds < MOST_SECONDS, text[:200]
                assert len(answer or b"") < 2 * 2**20


@pytest.mark.parametrize("kind", ["smooth", "samples", "normal tolerance", "skewed tolerance", "small kde"])
def test_a_few_ordinary_readings_need_no_worker(kind):
    rule = StoredRule.of(record_of(RULES[kind](np.random.default_rng(0))))
    assert rule.classifies_quickly(Batch(observations=[*np.linspace(1, 5, 31).tolist(), None]))


def test_far_readings_need_a_worker_only_for_their_posteriors():
    rule = StoredRule.of(record_of(halves(weibull(2, 3))))
    assert not rule.classifies_quickly(Batch(observations=[3e6]))
    assert rule.classifies_quickly(Batch(observations=[3e6], include_posteriors=False))


@pytest.mark.parametrize("model", ["probabilities", "logistic_regression"])
def test_a_row_for_several_fitted_classes_needs_no_worker(model):
    rule = StoredRule.of(record_of(learnt(np.random.default_rng(0), model, 3, 3)))
    assert rule.classifies_quickly(Batch(observations=[[0.2, 0.3, 0.5]]))


def test_every_family_states_its_cost():
    assert [name for name, family in workload._FAMILIES.items() if family.setup_cost == math.inf] == []


def test_a_family_that_states_no_cost_is_left_to_the_pool(monkeypatch):
    assert workload.solves_quickly(THREE_EVENTS)
    monkeypatch.setitem(workload._FAMILIES, "normal", AnalyticFamily)
    assert not workload.solves_quickly(THREE_EVENTS)
    assert not StoredRule.of(record_of(THREE_EVENTS)).classifies_quickly(Batch(observations=[1.0]))
