"""The model `probabilities`: a model's class probabilities, recalibrated as far as the rows call for it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit

from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.errors import InputError, listed
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.multivariate.discriminants import Forms, Transform
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.multivariate.folds import Folds
from cutwise.fitting.estimators.multivariate.logistic import coefficient_count, ridge_logistic
from cutwise.fitting.estimators.multivariate.selection import (
    MOST_LOGISTIC_COEFFICIENTS,
    BestDiscriminant,
    Candidate,
    ScoreSelection,
)
from cutwise.fitting.solving.estimates import Estimate, Scored
from cutwise.fitting.solving.smoothed import SmoothedSamples

# The least probability that is believed: all but 0, and for models whose small ones mean little, such as a forest's.
_FLOORS = 1e-30, 1e-3
_GAIN_OF_CHANCE = 3
_MOST_TALLIED = 3000
# For each class, room for rounding to two places; in all, no more than the second.
_ROUNDING, _MOST_ROUNDING = 0.005 + 1e-12, 0.05


class Probabilities(ScoreSelection):
    """The candidates: log p itself, with temperature scaling, and Dirichlet calibration (logistic regression on it)."""

    def check_values(self, values: Floats, classes: list[str]) -> None:
        if values.shape[1] != len(classes):
            detail = f"Found {values.shape[1]} in a row. Give a probability for each class: {listed(classes)}."
            raise InputError(detail, "values")
        if (wrong := _are_not_probabilities(values)).any():
            row = values[at := int(wrong.argmax())]
            is_outside = row.min() < 0 or row.max() > 1
            fault = f"has {row[np.abs(row - 0.5).argmax()]:g}" if is_outside else f"adds up to {row.sum():.6g}"
            raise InputError(
                f"This row {fault}. Give probabilities from 0 to 1 that add up to 1, or use the model auto.",
                *("values", at),
            )

    def candidates(self, rows: Rows, tried: Rows) -> Iterator[Candidate]:
        count = len(rows.classes)
        own = np.eye(count)[_columns(rows)]
        forms = Forms(own[1:] - own[0], np.log(rows.totals[0] / rows.totals[1:]))

        def given(folds: Folds) -> list[Forms]:
            return [forms] * len(folds.parts)

        if count == 2:
            # The smoother recalibrates one score by itself. A probability of 0 need only lie beyond the others.
            least = min(sample.values.min(where=sample.values > 0, initial=1) for sample in rows.samples)
            yield Candidate(_logs(max(least / 20, _FLOORS[0]), count), given, is_given=True)
            return
        logs = [_logs(floor, count) for floor in _FLOORS]
        yield Candidate(logs[0], given, is_recalibrated=False)
        yield from (Candidate(each, given) for each in logs)
        if coefficient_count(rows) <= MOST_LOGISTIC_COEFFICIENTS:
            yield from (Candidate(each, ridge_logistic) for each in (*logs, [Transform(lower=0, upper=1)] * count))

    def fit(self, rows: Rows) -> Estimate:
        estimate = super().fit(rows.holding(map(_tallied, rows.samples)) if len(rows.classes) > 2 else rows)
        if not isinstance(estimate, Scored) or not isinstance(smooth := estimate.of_scores, SmoothedSamples):
            return estimate
        return replace(estimate, of_scores=replace(smooth, smoothed=_shrunk(smooth, rows)))


def _columns(rows: Rows) -> list[int]:
    """Each class's column: the one that is named after it, or else the one in its place.

    Classes are sorted as text, 10 before 2, and a model sorts them as numbers. Of those orders, the likelier is meant.
    """
    features, in_place = rows.features or [], list(range(len(rows.classes)))
    if {*features} == {*rows.classes}:
        return [features.index(name) for name in rows.classes]
    try:
        by_number: list[int] = np.array(rows.classes, dtype=np.float64).argsort().argsort().tolist()
    except ValueError:
        return in_place

    def log_likelihood(columns: list[int]) -> float:
        """Each class counts alike, so the priors that the model was trained under cancel."""
        by_class = zip(rows.samples, columns, strict=True)
        return sum(own.counts @ np.log(own.values[:, at].clip(_FLOORS[0])) / own.size for own, at in by_class)

    return in_place if by_number == in_place else max(in_place, by_number, key=log_likelihood)


def _logs(floor: float, count: int) -> list[Transform]:
    return [Transform(lower=float(floor), upper=1, log_origin=0)] * count


def _shrunk(smooth: SmoothedSamples, rows: Rows) -> SampleConditionals:
    """The smoothed posterior q, drawn toward the model's own p, in the manner of James and Stein.

    p gets the weight k / (k + g), where g is the log likelihood that q gains on the rows. A calibrated model leaves
    only the gain of chance, and keeps most of its say; a miscalibrated one loses it as the rows grow.
    """
    in_rows_mix = (rows.totals / rows.sizes * rows.sizes.sum() / rows.totals.sum())[:, None]
    counts, masses = smooth.observed.counts * in_rows_mix, smooth.smoothed.counts * in_rows_mix
    log_odds = (smooth.observed.values + np.log(rows.totals[1] / rows.totals[0])).clip(-100, 100)
    p, q = expit([-log_odds, log_odds]), masses / masses.sum(axis=0)
    gain = np.vdot(counts, np.log(q.clip(_FLOORS[1]) / p.clip(_FLOORS[1])))
    weight = _GAIN_OF_CHANCE / (_GAIN_OF_CHANCE + max(gain, 0))
    shrunk = (weight * p + (1 - weight) * q) * masses.sum(axis=0) / in_rows_mix
    return SampleConditionals(smooth.smoothed.values, shrunk, smooth.smoothed.sizes())


def _tallied(sample: Sample) -> Sample:
    """Few rows are sorted and counted, so that their folds are the same however they were ordered or grouped."""
    if len(sample.values) > _MOST_TALLIED or sample.draws is not None or sample.members:
        return sample
    values, places = np.unique(sample.values, axis=0, return_inverse=True)
    return Sample(values, np.bincount(places, sample.counts).astype(np.float64))


def are_probabilities(rows: Rows) -> bool:
    is_square = len(rows.features or ()) == len(rows.classes)
    return is_square and not any(_are_not_probabilities(sample.values).any() for sample in rows.samples)


def _are_not_probabilities(values: Floats) -> Mask:
    """A row with a value missing is left out, and is no fault."""
    is_off = np.abs(sum(values.T) - 1) > min(_ROUNDING * values.shape[1], _MOST_ROUNDING)
    for column in values.T:
        is_off |= (column < 0) | (column > 1 + _ROUNDING)
    return np.asarray(is_off)


class SeveralFeatures(BestDiscriminant):
    """The model `auto` for several features, which knows probabilities when it sees them."""

    def settled(self, rows: Rows) -> Estimator:
        return Probabilities() if are_probabilities(rows) else super().settled(rows)
