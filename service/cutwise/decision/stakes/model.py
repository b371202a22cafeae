"""What a fit learns about stakes: how they are spread in each class, and what they say of the class."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError
from cutwise.contract.fields import Amount, Count, Positive, Weight
from cutwise.contract.models import Model
from cutwise.decision.payoffs import PayoffTable
from cutwise.decision.stakes.amounts import require_staked_terms, without_partner
from cutwise.decision.terms import Terms

LEAST_LOG_SHARE = -25.0
"""No class is taken to be less likely than this beside the likeliest, on the reading alone."""
LARGEST_LOG_RATIO = 100.0
_LEAST_SHARE, _MOST_BORROWED = 1e-20, 100

_Rows = Annotated[list[Annotated[list[Amount], Field(fail_fast=True)]], Field(min_length=1, fail_fast=True)]


class Curve(Model):
    """Straight lines between knots, level beyond the first and the last."""

    knots: Annotated[list[Amount], Field(min_length=1, max_length=1000, fail_fast=True)]
    """Ascending."""
    values: _Rows
    """For each class after the first, a value at each knot."""

    @model_validator(mode="after")
    def _is_a_function(self) -> Self:
        if (np.diff(self.knots) <= 0).any():
            raise InputError("The knots must ascend. Sort them, and remove repeats.", "knots")
        _require_shape(self.values, len(self.values), len(self.knots), "values")
        return self

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return np.array(self.knots), np.array(self.values)

    def at(self, x: Floats) -> Floats:
        knots, values = self._arrays
        return np.array([np.interp(x, knots, own) for own in values])


class StakedCases(Model):
    """A sample of one class's cases, best taken from rows that the score was not fitted to."""

    log_ratios: _Rows
    """For each case, the later classes' log likelihood ratios to the first, given its reading and its stake."""
    stakes: Annotated[list[Weight], Field(fail_fast=True)]
    """Each case's stake."""
    weights: Annotated[list[Positive], Field(fail_fast=True)]
    """How many cases each stands for."""
    amounts: Annotated[list[Weight], Field(fail_fast=True)]
    """The mean stake of the cases that each stands for."""
    segments: Annotated[list[Count], Field(fail_fast=True)] | None = None
    """With `segments`: the position of each case's own."""

    @cached_property
    def table(self) -> Floats:
        """A row for each case: its log ratios, stake, amount, weight and segment."""
        return np.column_stack(
            [self.log_ratios, self.stakes, self.amounts, self.weights, self.segments or np.zeros(len(self.stakes))]
        )

    @classmethod
    def of(cls, table: Floats, *, has_segments: bool = False) -> Self:
        stakes, amounts, weights = table[:, -4:-1].T.tolist()
        segments = table[:, -1].astype(int).tolist() if has_segments else None
        return cls(
            log_ratios=table[:, :-4].tolist(), stakes=stakes, amounts=amounts, weights=weights, segments=segments
        )

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        for name in ("stakes", "weights", "amounts", *["segments"] * (self.segments is not None)):
            if (count := len(getattr(self, name))) != len(self.log_ratios):
                raise InputError(f"Found {count:,}. Give one for each of the {len(self.log_ratios):,} cases.", name)
        return self


class SegmentEvidence(Model):
    """What being in one segment adds to each later class's log ratio: an offset, and a slope times the reading's."""

    offsets: Annotated[list[Amount], Field(fail_fast=True)]
    """One for each class after the first."""
    slopes: Annotated[list[Amount], Field(fail_fast=True)]
    """One for each class after the first."""


class StakeEvidence(Model):
    """A case's log likelihood ratios to the first class: weights · (those of its reading) + those of its stake."""

    reading: Curve | None = None
    """The reading's ratios, along the reading or the score. Absent only where there is no such axis: three or more
    classes in several features have their own."""
    weights: _Rows | None = None
    """For each later class, the weight of each of the reading's ratios. Default: its own, as it is."""
    stake: Curve | None = None
    """What the stake adds. Default: it says nothing of the class."""
    segments: Annotated[list[SegmentEvidence], Field(fail_fast=True)] | None = None
    """With `segments`: what each adds, in their order."""

    def log_ratios(self, of_reading: Floats, stakes: Floats, segments: Indices | None = None) -> Floats:
        """By later class and case."""
        ratios = of_reading
        if self.weights:
            ratios = (np.array(self.weights)[:, :, None] * ratios).sum(axis=1)
        if self.stake:
            ratios = ratios + self.stake.at(stakes)
        if self.segments and segments is not None:
            offsets, slopes = self._effects_of(segments)
            ratios = ratios + offsets + slopes * of_reading
        return ratios.clip(-LARGEST_LOG_RATIO, LARGEST_LOG_RATIO)

    def _effects_of(self, segments: Indices) -> Floats:
        """The offsets and the slopes, by later class and case."""
        return np.array([(each.offsets, each.slopes) for each in self.segments or ()])[segments].transpose(1, 2, 0)


class Stakes(StakeEvidence):
    """What rows have shown about the stakes. `fit` writes it."""

    cases: Annotated[list[StakedCases], Field(fail_fast=True)]
    """A sample of each class, on which the money and any limits are counted."""

    def within(self, position: int, given_class: Floats) -> "Stakes":
        """For one segment alone, given P(segment given class). A class without cases there borrows the others'."""
        own, logs = (self.segments or [])[position], np.log(np.maximum(given_class, _LEAST_SHARE))
        shift, stake = logs[0] - logs[1:], self.stake or Curve(knots=[0], values=[[0]] * len(own.offsets))
        tables = [
            each.table[rows]
            if (rows := each.table[:, -1] == position).any()
            else each.table[:: len(rows) // _MOST_BORROWED + 1]
            for each in self.cases
        ]
        return Stakes(
            reading=self.reading,
            weights=(np.diag(own.slopes) + (self.weights or np.eye(len(shift)))).tolist(),
            stake=Curve(knots=stake.knots, values=(stake.values + (shift + own.offsets)[:, None]).tolist()),
            cases=[StakedCases.of(each + np.append(shift, np.zeros(4))) for each in tables],
        )

    def blind_cases(self) -> list[StakedCases]:
        """Without what their segments add. `log_ratios` is linear in the reading's, which it is solved for."""
        tables = [each.table.copy() for each in self.cases]
        for table in tables:
            stakes, (offsets, slopes) = table[:, -4], self._effects_of(table[:, -1].astype(np.intp))
            rest = table[:, :-4].T - offsets - (self.stake.at(stakes) if self.stake else 0)
            weights = slopes.T[..., None] * (same := np.eye(len(slopes))) + (self.weights or same)
            table[:, :-4] = self.log_ratios((np.linalg.pinv(weights) @ rest.T[..., None])[..., 0].T, stakes).T
        return [StakedCases.of(table) for table in tables]

    def quantiles(self, priors: Floats, shares: Sequence[float]) -> Floats:
        """Of the stakes of all the classes together."""
        weights = [
            prior * np.divide(own.weights, sum(own.weights)) for prior, own in zip(priors, self.cases, strict=True)
        ]
        stakes = np.concatenate([own.stakes for own in self.cases])
        return np.quantile(stakes, shares, weights=np.concatenate(weights), method="inverted_cdf")

    def check(self, class_count: int, has_axis: bool, *path: str) -> None:
        later = class_count - 1
        if (self.reading is not None) != has_axis:
            remedy = "Give the ratios along the reading or score." if has_axis else "There is no axis. Remove it."
            raise InputError(remedy, *path, "reading")
        for name, curve in ("reading", self.reading), ("stake", self.stake):
            if curve:
                _require_shape(curve.values, later, len(curve.knots), *path, name, "values")
        if self.weights:
            _require_shape(self.weights, later, later, *path, "weights")
        for at, each in enumerate(self.segments or ()):
            _require_shape([each.offsets, each.slopes], 2, later, *path, "segments", at)
        if len(self.cases) != class_count:
            raise InputError(f"Found {len(self.cases)} samples. Give one for each class.", *path, "cases")
        for at, own in enumerate(self.cases):
            _require_shape(own.log_ratios, len(own.stakes), later, *path, "cases", at, "log_ratios")
            if self.segments and not (own.segments and max(own.segments) < len(self.segments)):
                detail = f"Give each case's segment, as a position from 0 to {len(self.segments) - 1}."
                raise InputError(detail, *path, "cases", at, "segments")


def check_stakes(
    stakes: Stakes | None, costs_per_stake: PayoffTable | None, terms: Terms, class_count: int, has_axis: bool
) -> None:
    """For a problem that has `stakes` or `costs_per_stake`."""
    if costs_per_stake is None:
        raise without_partner("costs_per_stake")
    require_staked_terms(terms)
    if stakes:
        stakes.check(class_count, has_axis, "stakes")
    elif not terms.criterion.is_plain:
        detail = "To keep a limit, a rule must know how large stakes are. Fit it to rows with stakes."
        raise InputError(detail, "criterion", "limits")


def ratios_of(log_likelihoods: Floats) -> Floats:
    """The later classes' log ratios to the first, all finite. Where no class is possible they are 0."""
    shares = np.fmax(log_likelihoods - log_likelihoods.max(axis=0), LEAST_LOG_SHARE)
    return np.asarray(shares[1:] - shares[0])


def _require_shape(rows: list[list[float]], count: int, width: int, *path: str | int) -> None:
    if len(rows) != count:
        raise InputError(f"Found {len(rows):,} rows. Give {count:,}.", *path)
    for at, row in enumerate(rows):
        if len(row) != width:
            raise InputError(f"Found {len(row):,} values. Give {width:,}.", *path, at)
