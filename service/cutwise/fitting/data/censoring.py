"""A feature's censored readings among the rows: what each stands for, and how they are ranked.

In a `Sample`, a censored reading is a key, a double next to its limit. So folds, resamples and weights need not know of
them. Ranks re-censor at the widest limit: all within that stretch is tied, known readings too, and no cutoff parts it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError, listed, quoted
from cutwise.contract.models import Bounds, Notice, Range
from cutwise.contract.signs import written
from cutwise.decision.rule import Rule
from cutwise.fitting.data.sample import Sample, tally

# A wide limit on a few rows, as after a dilution, must not tie the many known readings within it.
_STRAY_SHARE, _KNOWN_PER_STRAY = 0.1, 4


@dataclass(frozen=True, eq=False)
class Censoring:
    limits: Censored
    """The distinct ones, in the order of their keys."""
    keys: Floats
    counts: Floats
    places: Floats
    """Where each is ranked. A stray limit's place is the median of the readings within it."""
    ends: tuple[float, float]
    """The greatest value of the tied stretch below, and the least of that above. Infinite where there is none."""
    tied_at: tuple[float, float]
    """The key that stands for each of those stretches."""
    known_tied: float

    @classmethod
    def of(cls, readings: Censored, samples: Sequence[Sample], field: str = "values") -> Self | None:
        """From one feature's readings, and the samples of those that are used. None if none of those is censored."""
        rows = [each.counts if each.draws is None else each.draws.astype(np.float64) for each in samples]
        everyone = Sample.of(np.concatenate([each.values for each in samples]), np.concatenate(rows))
        censored = readings[readings.signs != 0]
        keys, at, first = np.intersect1d(everyone.values, keyed(censored), return_indices=True)
        if not len(keys):
            return None
        limits, counts = censored[first], everyone.counts[at]
        known = Sample(np.delete(everyone.values, at), np.delete(everyone.counts, at))
        places, ends, tied_at = keys.copy(), [-np.inf, np.inf], [-np.inf, np.inf]
        for side, sign in enumerate((-1, 1)):
            own = np.flatnonzero(limits.signs * sign > 0)
            own = own[np.argsort(sign * limits.nearest[own])]
            edges, wider = limits.nearest[own], counts[own].cumsum()
            is_stray = wider <= np.minimum(_STRAY_SHARE * everyone.size, _within(known, edges, sign) / _KNOWN_PER_STRAY)
            middles = _within(everyone, edges, sign) / everyone.size / 2
            places[own[is_stray]] = everyone.quantiles(middles if sign < 0 else 1 - middles)[is_stray]
            if len(usual := own[~is_stray]):
                ends[side], tied_at[side] = limits.nearest[usual[0]], keys[usual[0]]
        if ends[0] >= ends[1]:
            raise InputError(
                f"Some readings are censored below {ends[0]:g} and others above {ends[1]:g}. These stretches overlap "
                "and leave no place for a cutoff. Check their signs and units.",
                field,
            )
        tied = sum(_within(known, np.array([end]), sign)[0] for end, sign in zip(ends, (-1, 1), strict=True))
        return cls(limits, keys, counts, places, (ends[0], ends[1]), (tied_at[0], tied_at[1]), tied)

    @property
    def widest(self) -> tuple[float, float]:
        """The least and the greatest threshold that is inside no reading's stretch."""
        cuts, is_below = self.limits.cuts, self.limits.signs < 0
        return float(cuts[is_below].max(initial=-np.inf)), float(cuts[~is_below].min(initial=np.inf))

    @property
    def cuttable(self) -> Range | None:
        """Where a threshold parts neither tied stretch. None if that is one point."""
        lower, upper = np.nextafter(self.ends[0], np.inf) if np.isfinite(self.ends[0]) else -np.inf, self.ends[1]
        return Range(**dict(Bounds.of(float(lower), float(upper)))) if lower < upper else None

    @property
    def tied_limits(self) -> tuple[float | None, float | None]:
        """The limit of each tied stretch, as it was written."""
        limits = dict(zip(self.keys.tolist(), self.limits.values.tolist(), strict=True))
        return limits.get(self.tied_at[0]), limits.get(self.tied_at[1])

    def held(self, values: Floats) -> Floats:
        """Ranked, with each tied stretch at its limit."""
        return np.clip(self.ranked(values), *self.tied_limits) if np.isfinite(self.ends).any() else self.ranked(values)

    def find(self, values: Floats) -> tuple[Mask, Indices]:
        """Which values are keys, and the positions of those in `keys`."""
        positions = self.keys.searchsorted(values)
        is_key = self.keys.take(positions, mode="clip") == values
        return is_key, positions[is_key]

    def ranked(self, values: Floats) -> Floats:
        (low, high), (is_key, positions), ranked = self.ends, self.find(values), values.copy()
        ranked[is_key] = self.places[positions]
        return np.where(ranked <= low, self.tied_at[0], np.where(ranked >= high, self.tied_at[1], ranked))

    def typical(self, values: Floats, counts: Floats) -> Floats:
        """Sorted, ranked values, with each tied stretch moved from its limit to where its readings typically lie.

        As in regression on order statistics, the values (their logs, if all are positive) are taken to be linear in the
        normal scores near the limit. A stretch of the share Φ(z) has its mean score φ(z) / Φ(z) + z beyond it.
        """
        is_positive, typical = values[0] > 0, values.copy()
        for side, order in enumerate((slice(None), slice(None, None, -1))):
            own, shares = values[order], counts[order].cumsum() / counts.sum()
            if len(own) > 2 and own[0] == self.tied_at[side]:
                z = ndtri(shares[0])
                mirrored = ndtr(2 * z + np.exp(-z * z / 2) / np.sqrt(2 * np.pi) / shares[0])
                image = own[min(shares.searchsorted(mirrored), len(own) - 1)]
                typical[order][0] = own[0] * (own[0] / image) if is_positive else 2 * own[0] - image
        return typical

    def cuts_a_stretch(self, rule: Rule) -> bool:
        return any(not self.ends[0] < threshold <= self.ends[1] for threshold in rule.thresholds)

    def kept_whole(self, rule: Rule) -> Rule:
        """The rule that treats the ranked rows alike, and gives each tied stretch one action."""
        cuts = np.array(rule.thresholds)
        inside = cuts.clip(np.nextafter(self.ends[0], np.inf), self.ends[1])
        moved = np.where(cuts <= self.tied_at[0], -np.inf, np.where(cuts > self.tied_at[1], np.inf, inside))
        return Rule.tidy(moved.tolist(), rule.actions)

    def notice(self, feature: str | None = None, use: str = "They count as lying beyond their limit.") -> Notice:
        names = listed(map(written, self.limits.values.tolist(), self.limits.signs.tolist()))
        whose = f" of {quoted(feature)}" if feature else ""
        detail = f"Censored readings{whose}: {tally(self.counts.sum()):,} ({names}). {use}"
        if self.known_tied:
            detail += f" In ranks, {tally(self.known_tied):,} known readings beyond such a limit are tied with them."
        return Notice(code="censored_readings", detail=detail)

    def undecided(self, rule: Rule) -> list[Notice]:
        """Of the rows with a stray limit, those whose stretch the rule cuts."""
        if not (count := self.counts[self.limits.are_cut_by(rule.thresholds)].sum()):
            return []
        detail = (
            f"A cutoff lies within the stretch of {tally(count):,} censored readings. Here each is counted as the "
            "median of the readings in its stretch. In use it would get fallback_action."
        )
        return [Notice(code="censored_undecided", detail=detail)]


def keyed(readings: Censored) -> Floats:
    """Each censored reading as its key: one double beyond its limit or, if it includes the limit, two."""
    values, inclusive = readings.nearest, np.abs(readings.signs) == 1
    outward = readings.signs[inclusive] * np.inf
    values[inclusive] = np.nextafter(np.nextafter(values[inclusive], outward), outward)
    return values


def _within(sample: Sample, ends: Floats, sign: int) -> Floats:
    """The rows from each end outward."""
    return sample.below(np.nextafter(ends, np.inf)) if sign < 0 else sample.size - sample.below(ends)
