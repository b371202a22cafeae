"""Rates with exact intervals, and the measures of a diagnostic test."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.models import Bounds, Result, finite_or_none, omitted
from cutwise.decision.payoffs import Payoffs
from cutwise.distributions.numerics.clopper_pearson import clopper_pearson
from cutwise.fitting.evaluation.cost import CostEstimate

# A cutoff that was chosen on the rows flatters both rates in a likelihood ratio. Set by `benchmarks/coverage.py`.
_SELECTION_EFFECT = 1.3
_WITH_GREY_ZONE: Any = omitted()


class Diagnostics(Result):
    """The rule as a test for the `positive` class. It says yes with that class's right action, and no with another
    class's. Any other action, such as abstaining, says neither."""

    sensitivity: float | None
    """The share of positive cases that get a yes."""
    specificity: float | None
    """The share of the other cases that get a no."""
    ppv: float | None
    """The share of the yeses that are right, under the priors."""
    npv: float | None
    """The share of the noes that are right, under the priors."""
    positive_likelihood_ratio: float | None
    """What a yes multiplies the odds of the positive class by; null if no other case gets one."""
    negative_likelihood_ratio: float | None
    """What a no multiplies those odds by; null if no other case gets one."""
    rule_out_sensitivity: float | None = _WITH_GREY_ZONE
    """Where an action says neither: the share of positive cases that do not get a no."""
    rule_in_specificity: float | None = _WITH_GREY_ZONE
    """Where an action says neither: the share of the other cases that do not get a yes."""
    share_between: float | None = _WITH_GREY_ZONE
    """Where an action says neither: the share of all cases that get one, under the priors."""


class DiagnosticsIntervals(Result):
    """Intervals for the diagnostics; null where the rows cannot support one."""

    sensitivity: Bounds | None
    """Clopper-Pearson."""
    specificity: Bounds | None
    """Clopper-Pearson."""
    ppv: Bounds | None
    """Clopper-Pearson if the priors are the rows' own shares; otherwise from the likelihood ratio's interval."""
    npv: Bounds | None
    """Found as for `ppv`."""
    positive_likelihood_ratio: Bounds | None
    """From the two rates' exact intervals, combined on the log scale (MOVER)."""
    negative_likelihood_ratio: Bounds | None
    """Found as for the positive ratio."""
    rule_out_sensitivity: Bounds | None = _WITH_GREY_ZONE
    """Clopper-Pearson."""
    rule_in_specificity: Bounds | None = _WITH_GREY_ZONE
    """Clopper-Pearson."""
    share_between: Bounds | None = _WITH_GREY_ZONE
    """Clopper-Pearson, generalised to classes that are mixed by their priors."""


class Rate(NamedTuple):
    share: float
    rows: float

    def ends(self, level: float) -> tuple[float, float]:
        hits, misses, tail = self.share * self.rows, (1 - self.share) * self.rows, (1 - level) / 2
        return float(clopper_pearson(hits, misses, tail, is_upper=False)), float(clopper_pearson(hits, misses, tail))

    def bounds(self, level: float) -> Bounds | None:
        return Bounds.of(*self.ends(level)) if self.rows > 0 else None


def normal_quantile(level: float) -> float:
    """How many standard errors an interval reaches on each side."""
    return float(-ndtri((1 - level) / 2))


class DiagnosticTest:
    """The rule as a test for one class, from P(action given class) and the rows behind it; zeros where it has none."""

    @np.errstate(all="ignore")
    def __init__(self, confusion: Floats, sizes: Floats, priors: Floats, payoffs: Payoffs, positive: str) -> None:
        is_positive = np.array([name == positive for name in payoffs.classes])
        says_yes = payoffs.right[int(is_positive.argmax())]
        says_no = sorted(set(payoffs.right) - {says_yes})
        self._sizes, self._priors = sizes, priors
        self._answers = np.array([confusion[:, says_yes], confusion[:, says_no].sum(axis=1)])
        self._hit, self._miss = _pooled(self._answers, sizes, priors, is_positive)
        self._alarm, self._pass = _pooled(self._answers, sizes, priors, ~is_positive)
        prevalence = priors[is_positive].sum()
        self._odds = prevalence / (1 - prevalence)
        self._ppv = _share_of(self._odds * self._hit.share, self._alarm.share)
        self._npv = _share_of(self._pass.share, self._odds * self._miss.share)
        self._kept: list[Rate] = []
        self._between = None
        if payoffs.undecided:
            self._kept = [Rate(1 - error.share, error.rows) for error in (self._miss, self._alarm)]
            is_between = np.zeros(confusion.shape)
            is_between[:, payoffs.undecided] = 1
            self._between = CostEstimate.of_counts(confusion, is_between, priors, sizes)

    @np.errstate(all="ignore")
    def diagnostics(self) -> Diagnostics:
        ratios = np.divide([self._hit.share, self._miss.share], [self._alarm.share, self._pass.share])
        figures = [self._hit.share, self._pass.share, self._ppv, self._npv, *ratios]
        figures += [rate.share for rate in self._kept] + ([self._between.mean] if self._between else [])
        return Diagnostics(**dict(zip(Diagnostics.model_fields, map(finite_or_none, figures), strict=False)))

    @np.errstate(all="ignore")
    def intervals(self, level: float, *, is_in_sample: bool) -> DiagnosticsIntervals:
        effect, ppv, npv = _SELECTION_EFFECT if is_in_sample else 1.0, self._ppv, self._npv
        yes_ratio, no_ratio = (
            _ratio_ends(Rate(top.share, top.rows / effect), Rate(bottom.share, bottom.rows / effect), level)
            for top, bottom in ((self._hit, self._alarm), (self._miss, self._pass))
        )
        bounds = [self._hit.bounds(level), self._pass.bounds(level)]
        own_mix = self._sizes / self._sizes.sum()
        if (np.abs(self._priors - own_mix) <= 1e-9 * own_mix).all():
            yeses, noes = (self._answers @ self._sizes).tolist()
            bounds += Rate(ppv, yeses).bounds(level), Rate(npv, noes).bounds(level)
        else:
            bounds.append(Bounds.of(*(1 / (1 + 1 / (self._odds * yes_ratio)))) if math.isfinite(ppv) else None)
            bounds.append(Bounds.of(*(1 / (1 + self._odds * no_ratio[::-1]))) if math.isfinite(npv) else None)
        bounds += (None if np.isnan(ends).any() else Bounds.of(*ends) for ends in (yes_ratio, no_ratio))
        bounds += (each.bounds(level) for each in (*self._kept, self._between) if each)
        return DiagnosticsIntervals(**dict(zip(Diagnostics.model_fields, bounds, strict=False)))


def _share_of(part: float, rest: float) -> float:
    return float(np.divide(part, part + rest))


def _pooled(answers: Floats, sizes: Floats, priors: Floats, group: Mask) -> list[Rate]:
    """Each answer's rate in a group of classes mixed by their priors, at the effective size 1 / Σ(mix² / size)."""
    mix = priors[group] if priors[group].any() else sizes[group]
    mix = mix / mix.sum()
    rows = float(1 / (mix**2 / sizes[group])[mix != 0].sum())
    return [Rate(min(float(mix @ own[group]), 1.0), rows) if rows > 0 else Rate(math.nan, 0) for own in answers]


def _ratio_ends(top: Rate, bottom: Rate, level: float) -> Floats:
    """MOVER: on the log scale, the distances to the ends of the two rates' exact intervals add in quadrature."""
    if not top.rows or not bottom.rows or top.share == bottom.share == 0:
        return np.full(2, np.nan)
    tops, bottoms = np.array(top.ends(level)), np.array(bottom.ends(level)[::-1])
    if not top.share or not bottom.share:
        return np.asarray(tops / bottoms)
    reach = np.hypot(np.log(tops / top.share), np.log(bottoms / bottom.share))
    return np.asarray(top.share / bottom.share * np.exp(reach * [-1, 1]))
