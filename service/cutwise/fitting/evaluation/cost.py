"""The mean cost of a rule on a stratified sample of cases, with its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from scipy.special import betaincc

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Bounds
from cutwise.distributions.numerics.clopper_pearson import clopper_pearson


class Stratum(NamedTuple):
    """The cases that were sampled from one part of the population, such as a class."""

    share: float
    """Of the population."""
    costs: Floats
    """Of each case, or of each kind of case. Give the least and greatest that could occur too, with the weight 0."""
    weights: Floats
    size: float
    """The effective sample size, which allows for unequal weights and for cases that are not independent."""

    def moments(self, extra: float | None = None) -> tuple[float, float]:
        """The mean and variance of share · Σ pᵢ costᵢ for p ~ Dirichlet(cases), with one more case at `extra`."""
        cases = self.weights * (self.size / self.weights.sum())
        added, extra = (0, 0.0) if extra is None else (1, extra)
        total = self.size + added
        mean = (float(cases @ self.costs) + added * extra) / total
        squares = float(cases @ (self.costs - mean) ** 2) + added * (extra - mean) ** 2
        return self.share * mean, self.share**2 * squares / (total * (total + 1))


@dataclass(frozen=True)
class CostEstimate:
    """Σ share · mean cost over the strata, with Clopper-Pearson's interval generalised to any bounded costs.

    Each end is a quantile of the Bayesian bootstrap's mean after one more case, at the most extreme cost, joins the
    stratum where it weighs most (as in Fay and Feuer's interval for standardised rates). So a costly error that was
    never seen still counts. The quantile is that of the beta distribution with the same range, mean and variance,
    which is exact for one stratum with two costs.
    """

    strata: Sequence[Stratum]

    @classmethod
    def of_counts(cls, counts: Floats, costs: Floats, shares: Floats, sizes: Floats) -> Self | None:
        """From tables by class and action. None if a class that has a share has no cases."""
        strata = [Stratum(*each) for each in zip(shares.tolist(), costs, counts, sizes.tolist(), strict=True)]
        strata = [stratum for stratum in strata if stratum.share > 0]
        return cls(strata) if strata and all(stratum.size > 0 for stratum in strata) else None

    @property
    def mean(self) -> float:
        return sum(each.share * float(each.weights @ each.costs / each.weights.sum()) for each in self.strata) + 0.0

    def ends(self, level: float) -> tuple[float, float]:
        least, greatest = self._range
        (a, b), (c, d), tail = self._beta(-1), self._beta(1), (1 - level) / 2
        # The shapes count the case that joined, which the bound adds itself.
        lower, upper = float(clopper_pearson(a, b - 1, tail, is_upper=False)), float(clopper_pearson(c - 1, d, tail))
        return least + (greatest - least) * lower, least + (greatest - least) * upper

    def bounds(self, level: float) -> Bounds | None:
        """None where every action costs the same, so that there is nothing to estimate."""
        lower, upper = self.ends(level)
        return Bounds.of(lower, upper) if lower < upper else None

    def p_value(self, cost: float) -> float:
        """Of the one-sided test that the true mean is `cost` or more: the tail at which the upper end reaches it."""
        (least, greatest), (a, b) = self._range, self._beta(1)
        if not (a > 0 and b > 0 and cost > least):
            return 1.0
        return float(betaincc(a, b, min((cost - least) / (greatest - least), 1.0)))

    @cached_property
    def _range(self) -> tuple[float, float]:
        least = sum(each.share * float(each.costs.min()) for each in self.strata)
        return least, sum(each.share * float(each.costs.max()) for each in self.strata)

    @cached_property
    def _scaled(self) -> list[Stratum]:
        """With costs such that the mean ranges from 0 to 1."""
        extent = self._range[1] - self._range[0] or 1.0
        return [each._replace(costs=(each.costs - each.costs.min()) / extent) for each in self.strata]

    def _beta(self, side: int) -> tuple[float, float]:
        """The shapes of the beta distribution for the lower end (-1) or the upper one (1)."""
        plain = [each.moments() for each in self._scaled]
        moved = [each.moments(float(each.costs.max()) if side > 0 else 0.0) for each in self._scaled]
        most = max(range(len(plain)), key=lambda at: side * (moved[at][0] - plain[at][0]))
        plain[most] = moved[most]
        mean, variance = map(math.fsum, zip(*plain, strict=True))
        if not variance > 0 or not 0 < mean < 1:
            return float(mean > 0.5), float(mean <= 0.5)
        size = max(mean * (1 - mean) / variance - 1, 1e-9)
        return mean * size, (1 - mean) * size
