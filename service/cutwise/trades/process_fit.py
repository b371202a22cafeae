"""A process from a gauge's readings of its parts, with the gauge's noise taken out."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from scipy.special import bdtr, bdtrc, chdtri

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.contract.models import Bounds, Notice, Range, Result
from cutwise.contract.reading import read
from cutwise.distributions.families.catalogue import Distribution, Measured
from cutwise.fitting.data.rows import Rows, dropped_rows, outside_of
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators import maximum_likelihood
from cutwise.fitting.estimators.largest_gap import largest_gap
from cutwise.fitting.estimators.nonparametric import condensed, standard_deviation
from cutwise.fitting.estimators.per_class import PerClass
from cutwise.fitting.estimators.squarem import Iterate, squarem

ProcessFamily = Literal["normal", "lognormal", "gamma", "weibull", "rayleigh", "logistic", "gumbel", "student_t"]

_FEWEST_READINGS = 10
_GROUPS = 600
# The errors that a reading may have, in sds of the noise.
_ERRORS = np.linspace(-6, 6, 37)
_TAIL = 0.025
# In units of the Kolmogorov statistic. With its parameters fitted, the right family passes it about once in a hundred.
_BEYOND_CHANCE, _GAP_THAT_MATTERS = 1.1, 0.005
_RARELY = 0.002


class ProcessFit(Result):
    """The process that the readings show, and how well it explains them."""

    process: Distribution
    """The parts' true values, without the gauge's noise."""
    n: int
    """The readings that were used."""
    dropped: int
    """Those left out: missing, or outside `valid_range`."""
    readings_sd: float
    """The readings' standard deviation, noise included."""
    sd: float
    """That of the true values: √(`readings_sd`² - `noise_sd`²)."""
    sd_interval: Bounds
    """Its 95% interval, taking `noise_sd` as exact."""
    largest_gap: float
    """The most by which the share of readings below any value differs from the fitted share."""
    observed_outside: int
    """The readings that lie outside the specification."""
    expected_outside: float
    """How many the fitted process and the gauge would put there."""


def fit_process(
    readings: Floats, family: ProcessFamily, noise_sd: float, specification: Range, valid_range: Range | None
) -> tuple[ProcessFit, list[Notice]]:
    missing, invalid = np.isnan(readings), outside_of(valid_range, readings)
    sample = Sample.of(readings[~(missing | invalid)], overwrite=True)
    if (count := round(sample.size)) < _FEWEST_READINGS:
        raise InputError(f"It takes {_FEWEST_READINGS} readings or more, and {count} are usable. Add some.", "readings")
    if abs(largest := max(sample.values[[0, -1]], key=abs)) > LARGEST_AMOUNT:
        raise InputError(f"The value {largest:g} is beyond {LARGEST_AMOUNT:g}. Remove or rescale it.", "readings")
    spread = standard_deviation(sample) if len(sample.values) > 1 else 0.0
    least, most = _variance_interval(sample, spread) - noise_sd**2
    if not least > 0:
        raise InputError(
            f"The readings spread no more than the gauge alone could make them: their sd is {spread:.4g}, and noise_sd "
            f"is {noise_sd:.4g}. Check noise_sd and its unit, add readings, or state the process.",
            "readings",
        )
    sd = math.sqrt(spread**2 - noise_sd**2)
    process = _deconvolved(sample, family, noise_sd, sd / spread)
    law = read(Measured, {"true_value": process, "noise_sd": noise_sd}).law()
    gap = largest_gap(sample, [law])
    cuts = _between_readings(sample, specification)
    fit = ProcessFit(
        process=process,
        n=count,
        dropped=len(readings) - count,
        readings_sd=spread,
        sd=sd,
        sd_interval=Bounds.of(math.sqrt(least), math.sqrt(most)),
        largest_gap=gap.size,
        observed_outside=count - round(float(np.ptp(sample.below(cuts)))),
        expected_outside=count * float(law.masses(cuts)[::2].sum()),
    )
    return fit, [*dropped_rows(int(missing.sum()), int(invalid.sum())), *_doubts(fit, str(gap))]


def _variance_interval(sample: Sample, sd: float) -> Floats:
    """From a chi-square whose degrees of freedom, 2n / (kurtosis - 1), are at most a normal sample's n - 1."""
    squares = ((sample.values - sample.mean(sample.values)) / (sd or 1)) ** 2
    freedom = min(sample.size - 1, 2 * sample.size / max(sample.mean(squares * squares) - 1, 1))
    return np.asarray(sd**2 * freedom / chdtri(freedom, [_TAIL, 1 - _TAIL]))


def _between_readings(sample: Sample, specification: Range) -> Floats:
    """The limits, each moved halfway between its neighbours among the readings, so that rounding does not count."""
    values, (lower, upper) = sample.values, specification.ends
    places = values.searchsorted(lower), values.searchsorted(upper, side="right")
    cuts = [
        values[at - 1 : at + 1].mean() if 0 < at < len(values) else end
        for at, end in zip(places, (lower, upper), strict=True)
    ]
    cuts[1] = np.nextafter(cuts[1], np.inf)
    return np.clip(cuts, -LARGEST_AMOUNT, LARGEST_AMOUNT)


def _deconvolved(sample: Sample, family: ProcessFamily, noise_sd: float, shrinkage: float) -> Any:
    """Maximum likelihood for true value plus noise, by expectation-maximisation over each reading's possible errors.

    It starts from the readings drawn in to the true values' variance, which for a normal process is the answer.
    """
    estimator = PerClass(getattr(maximum_likelihood, family))

    def fitted(values: Floats, weights: Floats) -> Any:
        kept = weights > 1e-12
        try:
            return estimator.fit(Rows(["process"], [Sample(values[kept], weights[kept])])).distributions[0]
        except InputError:
            raise unsuited from None

    unsuited = InputError(
        f"No {quoted(family)} process explains these readings, which lie from {sample.values[0]:g} to "
        f"{sample.values[-1]:g}. Use another model, or leave stray readings out with valid_range.",
        "model",
    )
    centre = sample.mean(sample.values)
    if family == "normal":
        return fitted(centre + shrinkage * (sample.values - centre), sample.counts)
    groups = condensed(sample, _GROUPS)
    values, cells = np.unique(groups.values[:, None] + noise_sd * _ERRORS, return_inverse=True)
    cells = cells.reshape(-1, len(_ERRORS))

    def explained(process: Any) -> Iterate:
        logs = process.law().log_density(values)[cells] - _ERRORS**2 / 2
        top = logs.max(axis=1)
        if not np.isfinite(top).all():
            raise unsuited
        parts = np.exp(logs - top[:, None])
        totals = parts.sum(axis=1)
        expected = np.bincount(cells.ravel(), (parts * (groups.counts / totals)[:, None]).ravel())
        return Iterate(process, groups.counts @ (top + np.log(totals)), np.asarray(expected, np.float64))

    drawn_in = centre + shrinkage * (groups.values - centre)
    is_possible = (drawn_in > 0) | (family not in ("lognormal", "gamma", "weibull", "rayleigh"))
    if not is_possible.any():
        raise unsuited
    start = explained(fitted(drawn_in, groups.counts * is_possible))
    return squarem(lambda expected: explained(fitted(values, expected)), start, 1e-3).distributions


def _doubts(fit: ProcessFit, gap: str) -> Iterator[Notice]:
    reasons = [gap] if fit.largest_gap > max(_BEYOND_CHANCE / math.sqrt(fit.n), _GAP_THAT_MATTERS) else []
    seen, expected = fit.observed_outside, fit.expected_outside
    chance = min(bdtr(seen, fit.n, expected / fit.n), bdtrc(seen - 1, fit.n, expected / fit.n))
    if chance < _RARELY and abs(seen - expected) > 0.1 * expected:
        reasons.append(f"it expects {expected:,.1f} readings outside the specification, where {seen:,} lie")
    if reasons:
        yield Notice(
            code="poor_fit",
            detail=f"{quoted(fit.process.family)} fits the readings badly: {'; '.join(reasons)}. The risks rest on its "
            "tails, so do not rely on them. Try another model, or leave stray readings out with valid_range.",
        )
    lower, upper = fit.sd_interval.lower or 0, fit.sd_interval.upper or 0
    if upper > 1.25 * lower:
        yield Notice(
            code="uncertain_process",
            detail=f"These readings put the process's sd anywhere from {lower:.3g} to {upper:.3g}, and small risks may "
            "differ several times over between those. Add readings, or state the process with the larger sd.",
        )
