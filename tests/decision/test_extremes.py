"""Extreme but well-formed problems get a sound answer or a refusal, never a crash or a NaN."""

import json

import numpy as np
import pytest

import cutwise
from tests.decision.random_problems import normal, problem, sample, seeds, uniform

SIZES = [1e-100, 1e-12, 1e-3, 0.5, 1, 1, 2, 3, 50, 1e9, 1e100]
SHARES = [0, 1e-300, 1e-9, 0.05, 0.5, 0.95, 1 - 1e-12, 1]


def extreme_problem(rng):
    def pick(options):
        return options[rng.integers(len(options))]

    def size():
        return pick(SIZES)

    def place():
        return pick([0, size(), -size()])

    def continuous():
        lower = place()
        return pick(
            [
                normal(place(), size()),
                normal(rng.normal()),
                uniform(lower, lower + size()),
                {"family": "cauchy", "location": place(), "scale": size()},
                {"family": "gumbel", "location": place(), "scale": size()},
                {"family": "gamma", "shape": pick([0.01, 0.5, 1, 1e6]), "scale": size()},
                {"family": "beta", "alpha": pick([0.01, 1, 1e6]), "beta": pick([0.01, 1, 50])},
                {"family": "lognormal", "log_mean": pick([-30, 0, 30]), "log_sd": pick([1e-6, 1, 10])},
                {"family": "kde", "values": [place(), place()], "bandwidth": size()},
            ]
        )

    def discrete():
        return pick(
            [
                sample([place() for _ in range(pick([1, 2, 6]))]),
                sample([0, 1, 2], [size(), pick([0, 1]), size()]),
                {"family": "poisson", "mean": size()},
                {"family": "binomial", "n": pick([1, 7, 10**9]), "p": pick(SHARES)},
            ]
        )

    count, draw = pick([2, 2, 3]), pick([continuous, discrete])
    names = list("abc"[:count])
    limit = [{"action": pick(names)}, {"action": pick(names), "given_class": "a"}, {"class": "b", "given_action": "a"}]
    criteria = [
        *({"type": name} for name in ["expected_utility", "minimax", "youden"]),
        {"type": "expected_utility", "limits": [pick(limit) | {"max": pick(SHARES)} for _ in range(pick([1, 2]))]},
        {"type": "fixed", "thresholds": [place()], "actions": [pick(names), pick(names)]},
        *({"type": name} for name in ["equal_error", "balanced_cost", "mcc", "closest_top_left"]),
        {"type": "neyman_pearson", "class": "a", "max_error": pick(SHARES)},
        {"type": "precision", "positive": "a", "min_precision": pick(SHARES)},
        {"type": "f_beta", "positive": "b", "beta": pick([1e-4, 1, 1e4])},
    ]
    return problem(
        *(draw() for _ in names),
        priors=pick([None, [pick([0, size()]) for _ in names[1:]] + [1]]),
        costs=pick([None, [[place() for _ in names] for _ in names]]),
        abstain_cost=pick([None, None, None, 0.2, place()]),
        criterion=pick(criteria if count == 2 else criteria[:5]),
        order=pick([None, "free", "auto", [pick(names) for _ in range(pick([1, 2, 4]))]]),
    )


@pytest.mark.parametrize("seed", seeds(60))
def test_sound_or_refused(seed):
    rng = np.random.default_rng(seed)
    posed = extreme_problem(rng)
    try:
        solution = cutwise.solve(posed)
    except cutwise.InputError as error:
        assert "nan" not in str(error)  # noqa: PT017
        return
    assert solution.thresholds == sorted(set(solution.thresholds))
    assert sum(region.probability for region in solution.regions) == pytest.approx(1, abs=1e-9)
    if posed["criterion"] == {"type": "expected_utility"}:
        assert min(region.probability for region in solution.regions) > 0
    json.dumps(solution.model_dump(), allow_nan=False)
    json.dumps(cutwise.query(posed).model_dump(), allow_nan=False)
    json.dumps(cutwise.sensitivity(posed, []).model_dump(), allow_nan=False)
    assert None not in cutwise.classify(posed, [-1e308, -1, 0, 5e-324, 1, 1e308]).actions
