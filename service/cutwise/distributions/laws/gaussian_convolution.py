"""The Gaussian convolution f(x) = ∫ g(t)·φ((x - t) / sd) / sd dt of a continuous density g."""

from functools import cached_property, reduce

import numpy as np
import scipy

from cutwise.contract.arrays import Floats
from cutwise.distributions.cost import Extent, formula_cost
from cutwise.distributions.law import Law
from cutwise.distributions.laws.analytic import AnalyticLaw, with_infinite_ends
from cutwise.distributions.laws.convolved_truncated_normal import ConvolvedTruncatedNormal
from cutwise.distributions.laws.kernel_density import SmoothedLaw, points_around
from cutwise.distributions.laws.point_masses import distinct
from cutwise.distributions.numerics.convolution_integral import ConvolutionIntegral
from cutwise.distributions.numerics.interpolant import Interpolant, panel_edges
from cutwise.distributions.numerics.lattices import normal_lattice
from cutwise.distributions.numerics.stable import LOG_ROOT_TAU, Real, log_add

# Past these, an interpolant is quicker than the formulas.
_FEW_NORMALS = 8
_FEW_POINTS = 1024
# A closed form is cheap to interpolate, so its range covers all that a second convolution will ask for.
_WIDE_MARGIN = 40.0


class GaussianConvolution(SmoothedLaw):
    """Masses come from adaptive quadrature, and the log density from a Chebyshev interpolant of it."""

    def __init__(self, true_value: Law, sd: float) -> None:
        self.true_value, self.sd = true_value, sd

    def log_density(self, x: Real) -> Real:
        return self._interpolant(x)

    def density_cost(self, points: Extent) -> float:
        return self._interpolant.cost(points)

    def masses(self, cuts: Floats) -> Real:
        """The true values' masses, corrected by the net flux across each cut c: P(X >= c > Y) - P(X < c <= Y)."""
        masses, flux = self._true_masses_and_flux(cuts)
        masses[:-1] += flux
        masses[1:] -= flux
        return np.maximum(masses, 0)

    @cached_property
    def _scan_points(self) -> Floats:
        """The true value's points where it is wider than the noise, and the noise's own around all that is narrower."""
        points = distinct(self.true_value.scan_points())
        step, _ = normal_lattice(self.sd)
        ends = with_infinite_ends(points)
        gaps = (ends[1:] - ends[:-1]) / self.sd
        least, most = np.minimum(gaps[1:], gaps[:-1]), np.maximum(gaps[1:], gaps[:-1])
        # Where a component is a little wider than the noise, that only lengthens its tails.
        narrow = points[(least <= 0.5) | ((least <= 2) & (most > 8))]
        centres = np.sort(np.concatenate((narrow, self.true_value.breakpoints())))
        points = points - np.fmod(points, step)
        return distinct(
            np.concatenate((points, points_around(centres, self.sd), (points[0] - step, points[-1] + step)))
        )

    @cached_property
    def _convolution(self) -> ConvolutionIntegral:
        return ConvolutionIntegral(self.true_value, self.sd)

    @cached_property
    def _interpolant(self) -> Interpolant:
        if isinstance(self.true_value, AnalyticLaw):
            return Interpolant(self._exact_log_density, panel_edges(self._scan_points, 12, _WIDE_MARGIN))
        return Interpolant(self._exact_log_density, panel_edges(self._scan_points, 12))

    def _exact_log_density(self, x: Floats) -> Real:
        below, above, sd = self._convolution.log_halves(x, lambda z: -0.5 * z * z)
        return np.logaddexp(below, above) - np.log(sd) - LOG_ROOT_TAU

    def _true_masses_and_flux(self, cuts: Floats) -> tuple[Floats, Floats]:
        up, down, _ = self._convolution.log_halves(cuts, lambda z: scipy.special.log_ndtr(-np.abs(z)))
        return self._convolution.masses(cuts), np.exp(down) - np.exp(up)


class TruncatedNormalsConvolution(GaussianConvolution):
    """The true value is made of truncated normals, as in most tolerances, and so has closed forms."""

    def __init__(self, true_value: Law, sd: float, normals: list[ConvolvedTruncatedNormal]) -> None:
        super().__init__(true_value, sd)
        self._normals = normals

    def log_density(self, x: Real) -> Real:
        count = len(x) if isinstance(x, np.ndarray) else 1
        return self._interpolant(x) if self._interpolates(count) else self._exact_log_density(x)

    def density_cost(self, points: Extent) -> float:
        if self._interpolates(points.size):
            return self._interpolant.cost(points)
        return 4 * len(self._normals) * formula_cost(points.size)

    def _interpolates(self, count: int) -> bool:
        return len(self._normals) > _FEW_NORMALS or count > _FEW_POINTS

    def _exact_log_density(self, x: Real) -> Real:
        return reduce(log_add, [normal.log_density(x) for normal in self._normals])

    def _true_masses_and_flux(self, cuts: Floats) -> tuple[Floats, Floats]:
        if len(self._normals) > _FEW_NORMALS:
            return super()._true_masses_and_flux(cuts)
        return self.true_value.masses(cuts), reduce(np.add, [normal.flux(cuts) for normal in self._normals])
