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
}


def laws_and_priors(problem: dict[str, Any]) -> tuple[list[Any], np.ndarray]:
    parameters = [dict(each["distribution"]) for each in problem["classes"]]
    priors = np.array([each.get("prior", 1) for each in problem["classes"]])
    return [FROZEN[own.pop("family")](**own) for own in parameters], priors / priors.sum()


def span(laws: list[Any]) -> tuple[float, float]:
    ends = np.array([law.ppf([1e-9, 1 - 1e-9]) for law in laws])
    return ends.min(), ends.max()


def solve(problem: dict[str, Any]) -> dict[str, Any]:
    """For the default costs only, where the likeliest class is the best action."""
    laws, priors = laws_and_priors(problem)
    logs, grid = np.log(priors), np.linspace(*span(laws), GRID_POINTS)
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
