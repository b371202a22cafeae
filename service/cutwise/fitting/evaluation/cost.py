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


class _Spread(NamedTuple):
    """A stratum's costs, measured from the least."""

    share: float
    size: float
    least: float
    extent: float
    mean: float
    variance: float
    """This and `mean` are in units of `extent`."""

    @classmethod
    def of(cls, stratum: Stratum) -> Self:
        least, shares = float(stratum.costs.min()), stratum.weights / stratum.weights.sum()
        extent = float(stratum.costs.max()) - least
        costs = (stratum.costs - least) / (extent or 1.0)
        mean = float(shares @ costs)
        return cls(stratum.share, stratum.size, least, extent, mean, float(shares @ (costs - mean) ** 2))

    def with_case(self, cost: float) -> Self:
        size, gap = self.size + 1, cost - self.mean
        variance = (self.variance + gap**2 / size) * self.size / size
        return self._replace(size=size, mean=self.mean + gap / size, variance=variance)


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
        (a, b), (c, d), tail = self._beta(0), self._beta(1), (1 - level) / 2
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
    def _spreads(self) -> list[_Spread]:
        return list(map(_Spread.of, self.strata))

    @cached_property
    def _range(self) -> tuple[float, float]:
        least = sum(each.share * each.least for each in self._spreads)
        return least, sum(each.share * (each.least + each.extent) for each in self._spreads)

    def _beta(self, end: int) -> tuple[float, float]:
        """The shapes of the beta distribution for the lower end (0) or the upper one (1), on the range from 0 to 1.

        A stratum's mean cost under Dirichlet weights has the variance of its costs over its size plus 1.
        """
        spreads, (least, greatest) = self._spreads.copy(), self._range
        parts = [each.share * each.extent / (greatest - least or 1.0) for each in spreads]
        moves = [part * abs(end - each.mean) / (each.size + 1) for part, each in zip(parts, spreads, strict=True)]
        most = moves.index(max(moves))
        spreads[most] = spreads[most].with_case(end)
        mean = math.fsum(part * each.mean for part, each in zip(parts, spreads, strict=True))
        variance = sum(part**2 * each.variance / (each.size + 1) for part, each in zip(parts, spreads, strict=True))
        if not variance > 0 or not 0 < mean < 1:
            return float(mean > 0.5), float(mean <= 0.5)
        size = max(mean * (1 - mean) / variance - 1, 1e-9)
        return mean * size, (1 - mean) * size
