"""What one would write without cutwise: scan a grid, polish each change with brentq, and take areas from the cdf."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, stats

GRID_POINTS = 2001
FROZEN = {
    "normal": lambda mean, sd: stats.norm(mean, sd),
    "gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "lognormal": lambda log_mean, log_sd: stats.lognorm(log_sd, scale=np.exp(log_mean)),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "exponential": lambda scale: stats.expon(scale=scale),
    "rayleigh": lambda scale: stats.rayleigh(scale=scale),
    "beta": lambda alpha, beta: stats.beta(alpha, beta),
    "uniform": lambda lower, upper: stats.uniform(lower, upper - lower),
    "triangular": lambda lower, mode, upper: stats.triang((mode - lower) / (upper - lower), lower, upper - lower),
    "laplace": lambda location, scale: stats.laplace(location, scale),
    "logistic": lambda location, scale: stats.logistic(location, scale),
    "cauchy": lambda location, scale: stats.cauchy(location, scale),
    "gumbel": lambda location, scale: stats.gumbel_r(location, scale),
    "student_t": lambda df, location, scale: stats.t(df, location, scale),
    "poisson": lambda mean: stats.poisson(mean),
    "binomial": lambda n, p: stats.binom(n, p),
    "histogram": lambda edges, weights: stats.rv_histogram((weights, edges), density=False),
    "mixture": lambda components: NormalMixture(
        *np.array([(each["weight"], each["distribution"]["mean"], each["distribution"]["sd"]) for each in components]).T
    ),
    "measured": lambda true_value, noise_sd: stats.norm(true_value["mean"], np.hypot(true_value["sd"], noise_sd)),
    "empirical": lambda values, weights: stats.rv_discrete(values=(values, np.divide(weights, sum(weights)))),
    "kde": lambda values, bandwidth: NormalMixture(np.ones(len(values)), values, bandwidth),
}


class NormalMixture:
    def __init__(self, weights: Any, means: Any, sds: Any) -> None:
        self.shares, self.parts = np.divide(weights, np.sum(weights)), stats.norm(means, sds)

    def logpdf(self, x: Any) -> Any:
        return np.log(self.parts.pdf(np.expand_dims(x, -1)) @ self.shares)

    def cdf(self, x: Any) -> Any:
        return self.parts.cdf(np.expand_dims(x, -1)) @ self.shares

    def ppf(self, tails: Any) -> Any:
        """Those of every component, which is enough to bound a grid."""
        return self.parts.ppf(np.expand_dims(tails, -1))


def laws_and_priors(problem: dict[str, Any]) -> tuple[list[Any], np.ndarray]:
    parameters = [dict(each["distribution"]) for each in problem["classes"]]
    priors = np.array([each.get("prior", 1) for each in problem["classes"]])
    return [FROZEN[own.pop("family")](**own) for own in parameters], priors / priors.sum()


def span(laws: list[Any], tail: float = 1e-9) -> tuple[float, float]:
    ends = np.array([law.ppf([tail, 1 - tail]) for law in laws])
    return ends.min(), ends.max()


@np.errstate(all="ignore")
def solve(problem: dict[str, Any]) -> dict[str, Any]:
    """For the default costs only, where the likeliest class is the best action."""
    laws, priors = laws_and_priors(problem)
    low, high = span(laws)
    if hasattr(laws[0], "pmf"):
        joint = np.array([law.pmf(np.arange(low, high + 1)) for law in laws]) * priors[:, None]
        cuts = low + 0.5 + np.flatnonzero(np.diff(joint.argmax(axis=0)))
        return {"thresholds": cuts.tolist(), "error_rate": 1 - joint.max(axis=0).sum()}
    # An even grid over heavy tails would step across every class.
    if high - low > GRID_POINTS:
        low, high = span(laws, 0.01)
    logs, grid = np.log(priors), np.linspace(low, high, GRID_POINTS)
    best = np.argmax([law.logpdf(grid) + log for law, log in zip(laws, logs, strict=True)], axis=0)
    changes = np.flatnonzero(np.diff(best))

    def margin(x: float, left: int, right: int) -> float:
        return laws[left].logpdf(x) + logs[left] - laws[right].logpdf(x) - logs[right]

    thresholds = [optimize.brentq(margin, *grid[at : at + 2], args=tuple(best[at : at + 2])) for at in changes]
    actions = best[[0, *(changes + 1)]]
    masses = np.diff([law.cdf([-np.inf, *thresholds, np.inf]) for law in laws])
    return {"thresholds": thresholds, "error_rate": 1 - priors[actions] @ masses[actions, np.arange(len(actions))]}


if __name__ == "__main__":
    print(solve(json.loads(Path(sys.argv[1]).read_bytes())))
