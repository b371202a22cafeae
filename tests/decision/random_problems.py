"""Seeded problems, each with its classes as scipy.stats sees them."""

import os
from dataclasses import dataclass

import numpy as np
from scipy import stats


def seeds(count):
    """A few by default; CUTWISE_TEST_SEEDS=100 runs a hundred times as many."""
    return range(count * int(os.environ.get("CUTWISE_TEST_SEEDS", "1")))


def normal(mean, sd=1.0):
    return {"family": "normal", "mean": mean, "sd": sd}


def uniform(lower, upper):
    return {"family": "uniform", "lower": lower, "upper": upper}


def sample(values, weights=None):
    return {"family": "empirical", "values": list(values), "weights": weights}


def problem(*distributions, priors=None, **terms):
    classes = [
        {"name": "abcdefghijklmnopqrstuvwxyz"[at], "distribution": each} for at, each in enumerate(distributions)
    ]
    for each, prior in zip(classes, priors if priors is not None else [], strict=False):
        each["prior"] = float(prior)
    return {"classes": classes, **terms}


class Mixed:
    def __init__(self, weights, parts):
        self.weights, self.parts = weights / weights.sum(), parts

    def cdf(self, x):
        return sum(weight * part.cdf(x) for weight, part in zip(self.weights, self.parts, strict=True))

    def logpdf(self, x):
        return np.logaddexp(
            *(np.log(weight) + part.logpdf(x) for weight, part in zip(self.weights, self.parts, strict=True))
        )

    def ppf(self, q):
        return np.concatenate([part.ppf(q) for part in self.parts])


def smooth(rng, k):
    m, s, a = k * rng.uniform(0, 6), k * rng.uniform(0.3, 2), rng.uniform(0.6, 8)
    match int(rng.integers(14)):
        case 0:
            return {"family": "lognormal", "log_mean": np.log(m), "log_sd": s / k / 2}, stats.lognorm(
                s / k / 2, scale=m
            )
        case 1:
            return {"family": "gamma", "shape": a, "scale": m / a}, stats.gamma(a, scale=m / a)
        case 2:
            return {"family": "weibull", "shape": a, "scale": m}, stats.weibull_min(a, scale=m)
        case 3:
            return {"family": "laplace", "location": m, "scale": s}, stats.laplace(m, s)
        case 4:
            return {"family": "logistic", "location": m, "scale": s}, stats.logistic(m, s)
        case 5:
            return {"family": "cauchy", "location": m, "scale": s}, stats.cauchy(m, s)
        case 6:
            return {"family": "gumbel", "location": m, "scale": s}, stats.gumbel_r(m, s)
        case 7:
            return {"family": "student_t", "df": a + 1, "location": m, "scale": s}, stats.t(a + 1, m, s)
        case 8:
            return {"family": "exponential", "scale": m}, stats.expon(scale=m)
        case 9:
            return normal(m, s) | {"truncate": {"lower": m - s, "upper": m + a * s}}, stats.truncnorm(-1, a, m, s)
        case 10:
            specs, parts = zip(*(smooth(rng, k) for _ in range(2)), strict=True)
            if not any(spec["family"] == "mixture" for spec in specs):
                weights = rng.uniform(0.2, 1, 2) + 1
                components = [{"weight": w, "distribution": spec} for w, spec in zip(weights, specs, strict=True)]
                return {"family": "mixture", "components": components}, Mixed(weights, parts)
        case 11:
            spec = {"family": "triangular", "lower": m - 2 * s, "mode": m, "upper": m + 3 * s}
            return spec, stats.triang(0.4, m - 2 * s, 5 * s)
    return normal(m, s), stats.norm(m, s)


def flat(rng, k):
    edges = k * np.sort(rng.choice(16, rng.integers(2, 7), replace=False)) / 2
    weights = rng.integers(0, 6, len(edges) - 1) + (np.arange(len(edges) - 1) == 0)
    law = stats.rv_histogram((weights, edges), density=False)
    return {"family": "histogram", "edges": edges.tolist(), "weights": weights.tolist()}, law


def counts(rng, _):
    if rng.random() < 0.5:
        mean = rng.uniform(0.2, 12)
        return {"family": "poisson", "mean": mean}, stats.poisson(mean)
    n, p = int(rng.integers(3, 25)), rng.uniform(0.05, 0.8)
    return {"family": "binomial", "n": n, "p": p}, stats.binom(n, p)


def samples(rng, k):
    values = k * np.round(rng.normal(rng.uniform(0, 4), rng.uniform(0.5, 2.5), rng.integers(5, 41)) * 4) / 4
    atoms, repeats = np.unique(values, return_counts=True)
    return sample(values), stats.rv_discrete(values=(atoms, repeats / len(values)))


KINDS = {"smooth": smooth, "flat": flat, "counts": counts, "samples": samples}
KINDS["rough"] = lambda rng, k: (smooth if rng.random() < 0.5 else flat)(rng, k)


@dataclass
class Case:
    problem: dict
    laws: list
    priors: np.ndarray
    costs: np.ndarray
    """With a last column for abstaining, if that is on offer."""
    actions: list
    discrete: bool
    rng: np.random.Generator

    @np.errstate(over="ignore")
    def below(self, cuts):
        return np.array([law.cdf(np.nextafter(cuts, -np.inf) if self.discrete else cuts) for law in self.laws])

    def grid(self, size):
        """Each class's mass below each candidate cut, from none of it to all of it."""
        if self.discrete:
            atoms = np.unique(np.concatenate([getattr(law, "xk", np.arange(60.0)) for law in self.laws]))
            cuts = (atoms[1:] + atoms[:-1]) / 2
        else:
            levels = stats.norm.cdf(np.linspace(-5, 5, size))
            levels = np.concatenate([levels, np.linspace(0, 1, size)[1:-1]])
            edges = [each["distribution"].get("edges", []) for each in self.problem["classes"]]
            cuts = np.unique(np.concatenate([*edges, *(law.ppf(levels) for law in self.laws)]))
        return np.pad(self.below(cuts), [(0, 0), (1, 1)], constant_values=[(0, 0), (0, 1)])

    def confusion(self, solution):
        below = np.pad(self.below(np.array(solution.thresholds)), [(0, 0), (1, 1)], constant_values=[(0, 0), (0, 1)])
        return np.diff(below) @ np.eye(len(self.actions))[[self.actions.index(r.action) for r in solution.regions]]

    def cost(self, confusion):
        return np.einsum("...ka,ka,k->...", confusion, self.costs, self.priors)

    def every_confusion(self, order, size):
        """The confusion tables of all rules in this order, with one or two cuts on the grid."""
        below = self.grid(size).T
        picks = np.triu_indices(len(below)) if len(order) == 3 else (np.arange(len(below)),)
        ends = [np.zeros(1), *(below[pick] for pick in picks), np.ones(1)]
        tables = np.zeros((len(picks[0]), len(self.laws), len(self.actions)))
        for place, action in enumerate(order):
            tables[:, :, self.actions.index(action)] += ends[place + 1] - ends[place]
        return tables


def random_case(kind, seed, classes=None, abstain=None, scale=None):
    rng = np.random.default_rng([seed, sorted(KINDS).index(kind)])
    count = int(rng.integers(2, 6))
    count, power, abstains = classes or count, int(rng.integers(-12, 13)), rng.random() < 0.3
    specs, laws = zip(*(KINDS[kind](rng, scale or 10.0**power) for _ in range(count)), strict=True)
    priors = rng.dirichlet(np.full(count, 2.0))
    costs = rng.integers(1, 10, (count, count)) * (1 - np.eye(count))
    posed = problem(*specs, priors=priors, costs=costs.tolist())
    actions = [each["name"] for each in posed["classes"]]
    if abstains if abstain is None else abstain:
        posed["abstain_cost"] = rng.uniform(0.2, 1.5)
        costs, actions = np.column_stack([costs, np.full(count, posed["abstain_cost"])]), [*actions, "abstain"]
    return Case(posed, list(laws), priors, costs, actions, kind in ("counts", "samples"), rng)


def assert_consistent(case, solution):
    """The regions cover the line, and the reported areas are those of the reported rule."""
    cuts = solution.thresholds
    assert cuts == sorted(set(cuts))
    assert [(r.lower, r.upper) for r in solution.regions] == list(zip([None, *cuts], [*cuts, None], strict=True))
    assert all(a.action != b.action for a, b in zip(solution.regions, solution.regions[1:], strict=False))
    assert min(r.probability for r in solution.regions) > 0
    reported = np.array([list(row.values()) for row in solution.confusion.values()])
    np.testing.assert_allclose(reported, case.confusion(solution), rtol=0, atol=1e-12)
    assert abs(solution.expected_cost - case.cost(reported)) < 1e-12
    return reported
