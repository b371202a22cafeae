"""Maximum likelihood with censored readings: Σ log f(x) + Σ log F(lower limits) + Σ log (1 - F(upper limits))."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.conditionals import Conditionals
from cutwise.decision.predict.univariate import stretch_masses
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.nonparametric import condensed

WITHOUT_CENSORING = ("kde", "histogram", "mixture", "binomial")

_GROUPS = 4000
_LOCATIONS = ("mean", "log_mean", "location", "lower", "mode", "upper")
_SCALES = ("sd", "log_sd", "scale")
_DF = (0.11, 1e6)
_MOST_SEARCHES = 8


def censored_fit(sample: Sample, censoring: Censoring, plain_fit: Callable[[Sample], Any]) -> dict[str, float]:
    """A family's parameters, by Nelder-Mead from its plain fit to the known readings and one at each limit."""
    is_key, positions = censoring.find(sample.values)
    limits, counts = censoring.limits[positions], sample.counts[is_key]
    known = Sample(sample.values[~is_key], sample.counts[~is_key])
    if len(known.values) < 2:
        raise InputError("It has fewer than two different readings that are not censored.")
    start = plain_fit(Sample.of(np.append(known.values, limits.values), np.append(known.counts, np.ones(len(limits)))))
    if not start.law().discrete and not hasattr(start, "lower"):
        known = condensed(known, _GROUPS)
    parameters_at, size = _parametrised(start)

    def nll(steps: Floats) -> float:
        parameters = parameters_at(steps)
        if (ends := [parameters[name] for name in ("lower", "mode", "upper") if name in parameters]) != sorted(ends):
            return math.inf
        law = type(start).model_construct(**parameters).law()
        tails = stretch_masses(Conditionals([law]), limits)[0]
        value = -float(known.counts @ law.log_density(known.values) + counts @ np.log(tails)) / sample.size
        return value if math.isfinite(value) else math.inf

    if nll(np.zeros(size)) == math.inf:
        raise InputError("This family cannot produce some of its readings, or has nothing beyond one of its limits.")
    return parameters_at(
        _minimum(nll, size, is_smooth=start.family not in ("uniform", "triangular", "laplace", "student_t"))
    )


def _parametrised(start: Any) -> tuple[Callable[[Floats], dict[str, float]], int]:
    """Steps from the start that are free of units: a location's in scales, and the others' in logarithms."""
    first = {name: getattr(start, name) for name in type(start).model_fields if name in start.model_fields_set}
    del first["family"]
    unit = next((first[name] for name in _SCALES if name in first), None)
    if "lower" in first:
        unit = first["upper"] - first["lower"]
        first |= {"lower": first["lower"] - unit / 2, "upper": first["upper"] + unit / 2}
    if "df" in first:
        # The likelihood is flat in a large one.
        first["df"] = min(first["df"], 10.0)

    def parameters_at(steps: Floats) -> dict[str, float]:
        found = {
            name: value + unit * step if unit and name in _LOCATIONS else value * math.exp(min(max(step, -50), 50))
            for (name, value), step in zip(first.items(), steps.tolist(), strict=True)
        }
        return found | ({"df": min(max(found["df"], _DF[0]), _DF[1])} if "df" in found else {})

    return parameters_at, len(first)


def _minimum(nll: Callable[[Floats], float], size: int, *, is_smooth: bool) -> Floats:
    """A simplex can collapse at a kink or an edge, so there it is spanned afresh until that gains nothing."""
    from scipy.optimize import minimize

    best, least = np.zeros(size), math.inf
    for _ in range(1 if is_smooth else _MOST_SEARCHES):
        simplex = best + np.vstack([np.zeros(size), -0.3 * np.eye(size)])
        options: Any = {"initial_simplex": simplex, "xatol": 1e-7, "fatol": 1e-10, "maxfev": 2000}
        found = minimize(nll, best, method="Nelder-Mead", options=options)
        best, gain, least = found.x, least - found.fun, found.fun
        if gain < 1e-9:
            break
    return best
