"""Rows that were sorted with keys in place of censored readings, made ready for a model."""

from dataclasses import replace

import numpy as np

from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError
from cutwise.decision.criteria import Criterion, Fixed
from cutwise.decision.rule import Rule
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.data.rows import Rows


def with_censoring(rows: Rows, readings: Censored, criterion: Criterion) -> Rows:
    """For a model of one feature."""
    if not (censoring := Censoring.of(readings, rows.without_context().samples)):
        return rows
    if isinstance(criterion, Fixed) and censoring.cuts_a_stretch(Rule(criterion.thresholds, [])):
        detail = "A threshold lies beyond a detection limit, where censored rows have no action. Move it."
        raise InputError(detail, "criterion", "thresholds")
    return replace(rows, censoring=censoring, warnings=[*rows.warnings, censoring.notice()])


def held_at_limits(rows: Rows, readings: Censored) -> Rows:
    """For a score: a feature with censored readings counts as its limit wherever it lies beyond."""
    readings = readings[:, None] if readings.ndim == 1 else readings
    for at in np.flatnonzero(readings.signs.any(axis=0)).tolist():
        if censoring := Censoring.of(readings[:, at], [own.with_values(own.values[:, at]) for own in rows.samples]):
            notice = censoring.notice((rows.features or [])[at], "In the score they count as their limit.")
            rows = replace(
                rows.with_column(at, censoring.held),
                detection_limits={**rows.detection_limits, at: censoring.tied_limits},
                warnings=[*rows.warnings, notice],
            )
    return rows
