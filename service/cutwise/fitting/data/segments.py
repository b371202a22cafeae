"""Rows that each name their segment: parted by it, pooled again, and dealt into folds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.censored import Censored
from cutwise.contract.errors import listed
from cutwise.contract.labels import UNKNOWN
from cutwise.contract.models import Notice
from cutwise.decision.predict.segments import SegmentColumn, as_list, grouped
from cutwise.fitting.data.rows import Rows, pooled
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.splits import ValidationPlan

Readings = TypeVar("Readings", Floats, Floats | Censored)


def only_where_known(readings: Readings, positions: Indices) -> Readings:
    """The readings, missing where the segment is."""
    if not (is_lost := positions < 0).any():
        return readings
    is_lost = is_lost if readings.ndim == 1 else is_lost[:, None]
    if not isinstance(readings, Censored):
        return np.where(is_lost, np.nan, readings)
    return kept if (kept := readings.without(is_lost)).signs.any() else kept.values


def unknown_segments(column: SegmentColumn | None, positions: Indices) -> list[Notice]:
    if column is None or not len(rows := np.flatnonzero(positions == UNKNOWN)):
        return []
    names = dict.fromkeys(map(as_list(column).__getitem__, rows.tolist()))
    detail = f"The rule has no segment {listed(names)}, so {len(rows):,} rows are left out."
    return [Notice(code="unknown_segments", detail=detail)]


def by_segment(rows: Rows, count: int) -> list[Rows]:
    """The readings of each segment, from rows whose context is their segment's position."""

    def readings(sample: Sample, cases: Indices) -> Sample:
        own = sample.subset(cases)
        return own.with_values(np.ascontiguousarray(rows.parted(own.values)[0]))

    empty = [readings(sample, np.arange(0)) for sample in rows.samples]
    parts = [list(empty) for _ in range(count)]
    for at, sample in enumerate(rows.samples):
        for position, cases in grouped(rows.parted(sample.values)[1]["segments"].astype(np.intp)):
            parts[position][at] = readings(sample, cases)
    return [replace(rows, samples=samples, context=(), is_univariate=False) for samples in parts]


def split_by_segment(
    plan: ValidationPlan, parts: Sequence[Rows], rng: np.random.Generator
) -> Iterator[tuple[list[Rows], list[Rows]]]:
    """Each class of each segment is a stratum. A class's strata come together, so that it too is dealt evenly."""
    if parts[0].samples[0].members:
        yield from _split_by_cluster(plan, parts, rng)
        return
    by_class = list(zip(*(part.samples for part in parts), strict=True))
    strata = parts[0].holding(sample for samples in by_class for sample in samples)
    folds = plan.split_count(pooled(parts))
    for split in plan.split(strata, rng, folds):
        training, test = (
            [part.holding(side.samples[at :: len(parts)]) for at, part in enumerate(parts)] for side in split
        )
        yield training, test


def _split_by_cluster(
    plan: ValidationPlan, parts: Sequence[Rows], rng: np.random.Generator
) -> Iterator[tuple[list[Rows], list[Rows]]]:
    """A cluster may span segments, so only the classes are strata."""
    everyone = pooled(parts)
    for held in plan.split(everyone, rng).tests:
        is_held = np.zeros(max(len(sample.cluster_sizes) for sample in everyone.samples), dtype=np.bool_)
        for sample in held.samples:
            is_held[np.flatnonzero(sample.cluster_sizes)] = True
        training, test = (
            [part.holding(own.of_clusters(side) for own in part.samples) for part in parts]
            for side in (~is_held, is_held)
        )
        yield training, test
