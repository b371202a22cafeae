"""Resamples of large samples, drawn only where it matters.

A resample's rows are dealt between the two halves of the line, then between the halves of each half that may still
hold a best cut, and so on down to single values. Most of the line is never drawn in detail.
"""

import math
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.decision.line import SampleLine
from cutwise.decision.rule import Rule, midpoint
from cutwise.fitting.pruning import Blocks, Pruner

Array = TypeVar("Array", Floats, Indices)

# Bounds the memory if nothing can be ruled out.
_CELLS_AT_ONCE = 8_000_000
_RUNS_AT_ONCE = 250


def resampled_rules(
    line: SampleLine, pruner: Pruner, action_count: int, resamples: int, rng: np.random.Generator
) -> Iterator[tuple[Rule, Floats] | None]:
    """Each resample's best rule and its confusion table, or None if no rule is permitted. Counts must be whole."""
    # A last value without rows stands for the cut above all others.
    totals = np.zeros((len(line.counts), len(line.values) + 2))
    np.cumsum(line.counts, axis=1, out=totals[:, 1:-1])
    totals[:, -1] = totals[:, -2]
    values = np.concatenate([[-np.inf], line.values, [np.inf]])
    at_once = int(np.clip(_CELLS_AT_ONCE // (totals.shape[1] * max(len(totals), len(pruner.order))), 1, _RUNS_AT_ONCE))
    for done in range(0, resamples, at_once):
        with np.errstate(all="ignore"):
            blocks, places = _narrowed(totals, pruner, min(at_once, resamples - done), rng)
            cuts = [_middle_cuts(blocks, places, best, values) for best in pruner.best(blocks)]
        thresholds, below = (np.maximum.accumulate(np.array(part)) for part in zip(*cuts, strict=True))
        masses = np.diff(below / line.totals, axis=0, prepend=0, append=1)
        confusions = np.einsum("pkr,pa->rka", masses, np.eye(action_count)[pruner.order])
        for own, confusion in zip(thresholds.T.tolist(), confusions, strict=True):
            yield None if math.isnan(own[-1]) else (Rule.tidy(own, pruner.order), confusion)


def _narrowed(totals: Floats, pruner: Pruner, count: int, rng: np.random.Generator) -> tuple[Blocks, Indices]:
    """The single values next to which a best cut may lie, in each of `count` resamples, and their places."""
    width = 1 << (totals.shape[1] - 2).bit_length()
    places = np.zeros(count, dtype=np.intp)
    blocks = Blocks(np.arange(count), np.zeros((len(totals), count)), np.repeat(totals[:, -1:], count, axis=1))
    while width > 1:
        width //= 2
        lower, middle, upper = (totals.take(places + step * width, axis=1, mode="clip") for step in range(3))
        share = (middle - lower) / np.maximum(upper - lower, 1)
        split = blocks.first + rng.binomial((blocks.last - blocks.first).astype(np.int64), share)
        places = _interleaved(places, places + width)
        blocks = Blocks(blocks.runs.repeat(2), _interleaved(blocks.first, split), _interleaved(split, blocks.last))
        kept = np.flatnonzero(pruner.may_hold_best(blocks) & (places < totals.shape[1] - 1))
        places = places.take(kept)
        blocks = Blocks(blocks.runs.take(kept), blocks.first.take(kept, axis=1), blocks.last.take(kept, axis=1))
    return blocks, places


def _interleaved(even: Array, odd: Array) -> Array:
    both = np.empty_like(even, shape=(*even.shape[:-1], 2 * even.shape[-1]))
    both[..., ::2], both[..., 1::2] = even, odd
    return both


def _middle_cuts(blocks: Blocks, places: Indices, best: Mask, values: Floats) -> tuple[Floats, Floats]:
    """For each run, the middle one of its best cuts (NaN for none), and each class's rows below it."""
    count = int(blocks.runs[-1]) + 1
    thresholds, below = np.full(count, np.nan), np.zeros((len(blocks.first), count))
    runs, places, first = blocks.runs[best], places[best], blocks.first[:, best]
    # Cuts that only values absent from the resample lie between are one cut.
    starts = np.flatnonzero(np.diff(runs, prepend=-1) | np.diff(first, prepend=-1).any(axis=0))
    stops = np.append(starts[1:], len(runs)) - 1
    found, earliest, equals = np.unique(runs[starts], return_index=True, return_counts=True)
    middle = earliest + (equals - 1) // 2
    lower, upper = values[places[starts[middle]]], values[places[stops[middle]] + 1]
    thresholds[found] = np.where(lower > -np.inf, midpoint(lower, upper), lower)
    below[:, found] = first[:, starts[middle]]
    return thresholds, below
