"""A law read through normal noise."""

import math
from functools import cached_property, reduce
from typing import Any

import numpy as np
from scipy import special

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import within
from cutwise.distributions.convolution import Convolution
from cutwise.distributions.curve import NO_POINTS, Part
from cutwise.distributions.enumeration import enumerated
from cutwise.distributions.family import require_resolvable
from cutwise.distributions.interpolant import Interpolant
from cutwise.distributions.inversion import invert
from cutwise.distributions.kernels import Kernels, points_around
from cutwise.distributions.mixed import Mixed, mixed
from cutwise.distributions.numerics import HUGE, LOG_ROOT_TAU, Real, power_of_two
from cutwise.distributions.truncated import Truncated
from cutwise.distributions.unbounded import Normal

# Other classes ask for the density beyond this one's own tails: the table reaches this many spans further.
_MARGIN = 10.0
_WIDENING = 24 * 3.5 ** np.arange(24)


def blurred(law: Part, sd: float) -> Part:
    if isinstance(law, Normal):
        return Normal.model_construct(mean=law.mean, sd=math.hypot(law.sd, sd))
    if isinstance(law, Kernels):
        return Kernels(law.centres, math.hypot(law.sd, sd))
    if isinstance(law, Blurred):
        return Blurred(law.true_value, math.hypot(law.sd, sd))
    if isinstance(law, Mixed) and not law.discrete and _is_best_taken_apart(law, sd):
        return mixed([(share, blurred(part, sd)) for share, part in law.parts])
    if not law.discrete:
        require_resolvable(sd, float(np.abs(law.breakpoints()).max(initial=0)), "noise_sd")
        return Blurred(law, sd)
    with within("true_value"):
        centres = enumerated(law)
    require_resolvable(sd, max(map(abs, centres.support)), "noise_sd")
    return Kernels(centres, sd)


def _is_best_taken_apart(law: Mixed, sd: float) -> bool:
    """Normals have a formula. And a wide gap between two parts puts a kink in the log density that no table fits."""
    if all(isinstance(part, Normal | Kernels) for _, part in law.parts):
        return True
    return len(law.gaps) == 1 and law.gaps[0] > 24 * sd


def _cut_normal(part: Any, sd: float, x: Floats) -> Real:
    """The log density of the uncut normal's readings, times the chance that the true value behind x was kept."""
    normal, total = part.whole, math.hypot(part.whole.sd, sd)
    low, high = (
        ((end - x) * (normal.sd / sd) + (end - normal.mean) * (sd / normal.sd)) / total for end in part.support
    )
    larger, smaller = special.log_ndtr(np.minimum(high, -low)), special.log_ndtr(np.minimum(low, -high))
    log_chance = larger + np.log(-np.expm1(np.fmin(smaller - larger, -1e-300)))
    return log_chance - 0.5 * ((x - normal.mean) / total) ** 2 - (math.log(total) + LOG_ROOT_TAU + part.log_kept)


class Blurred:
    discrete = False
    support = (-np.inf, np.inf)

    def __init__(self, true_value: Part, sd: float) -> None:
        self.true_value, self.sd = true_value, sd

    def log_density(self, x: Real) -> Real:
        return self._table(x)

    def masses(self, cuts: Floats) -> Real:
        """The true values' masses, plus what the noise carries down across each cut."""
        up, down, _ = self._convolution.log_halves(cuts, lambda z: special.log_ndtr(-np.abs(z)))
        carried = np.concatenate(([0], np.exp(down) - np.exp(up), [0]))
        return np.maximum(self._convolution.masses(cuts) + np.diff(carried), 0)

    def quantiles(self, tails: Floats, *, upper: bool = False) -> Floats:
        return invert(self, tails, upper=upper)

    def scan_points(self) -> Floats:
        return self._scan_points

    def breakpoints(self) -> Floats:
        return NO_POINTS

    @cached_property
    def _scan_points(self) -> Floats:
        """The true value's points where it is wider than the noise, and the noise's own around all that is narrower."""
        points, step = np.unique(self.true_value.scan_points()), power_of_two(self.sd / 2.8)
        narrow = points[1:][np.diff(points) <= 2 * self.sd]
        centres = np.sort(np.concatenate((narrow, self.true_value.breakpoints())))
        points = points - np.fmod(points, step)
        return np.unique(np.concatenate((points, points_around(centres, self.sd), points[[0, -1]] + [-step, step])))

    @cached_property
    def _convolution(self) -> Convolution:
        return Convolution(self.true_value, self.sd)

    @cached_property
    def _table(self) -> Interpolant:
        points = self._scan_points
        margin = min((points[-1] - points[0]) * _MARGIN, HUGE)
        below, above = (np.minimum(gap * _WIDENING, margin) for gap in np.diff(points)[[0, -1]])
        edges = np.concatenate((points[::12], points[-1:], points[0] - below, points[-1] + above))
        return Interpolant(self._exact_log_density, np.unique(edges))

    def _exact_log_density(self, x: Floats) -> Real:
        parts = self.true_value.parts if isinstance(self.true_value, Mixed) else [(1.0, self.true_value)]
        if all(isinstance(part, Truncated) and isinstance(part.whole, Normal) for _, part in parts):
            return reduce(np.logaddexp, (np.log(share) + _cut_normal(part, self.sd, x) for share, part in parts))
        below, above, sd = self._convolution.log_halves(x, lambda z: -0.5 * z * z)
        return np.logaddexp(below, above) - np.log(sd) - LOG_ROOT_TAU
