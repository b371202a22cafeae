"""The pruned bootstrap: the empirical optimum of each resample, drawing only the counts that can affect it.

A multinomial draw is a tree of binomial ones: a block's n rows send Binomial(n, its lower half's share) to that half.
Only blocks that may still hold an optimal cut are split further, down to single values.
"""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.conditionals import SampleConditionals
from cutwise.fitting.solving.estimates import Refit
from cutwise.fitting.solving.optima import optima
from cutwise.fitting.solving.pruning import Blocks, Pruner

Array = TypeVar("Array", Floats, Indices)

# Bounds the memory if nothing can be ruled out.
_CELLS_AT_ONCE = 8_000_000
_RUNS_AT_ONCE = 250


def pruned_bootstrap(
    conditionals: SampleConditionals,
    compiled: CompiledProblem,
    pruner: Pruner,
    resamples: int,
    rng: np.random.Generator,
) -> Iterator[Refit | None]:
    """The optimal rule on each stratified resample of `conditionals`, whose counts are whole; None if it has none."""
    # A last value without rows stands for the cut above all others.
    values = np.append(conditionals.values, np.inf)
    totals = np.zeros((len(conditionals.counts), len(values) + 1))
    np.cumsum(conditionals.counts, axis=1, out=totals[:, 1:-1])
    totals[:, -1] = totals[:, -2]
    at_once = int(np.clip(_CELLS_AT_ONCE // (len(values) * max(len(totals), len(pruner.order))), 1, _RUNS_AT_ONCE))
    for done in range(0, resamples, at_once):
        with np.errstate(all="ignore"):
            runs, places, below = _filled(*_narrowed(totals, pruner, min(at_once, resamples - done), rng))
            refits = list(optima(compiled, pruner, runs, values.take(places, mode="clip"), below))
        yield from refits


def _narrowed(totals: Floats, pruner: Pruner, count: int, rng: np.random.Generator) -> tuple[Blocks, Indices]:
    """In each of `count` resamples: the two ends, and the single values next to which a best cut may lie."""
    last = totals.shape[1] - 2
    width = 1 << last.bit_length()
    places = np.zeros(count, dtype=np.intp)
    blocks = Blocks(np.arange(count), np.zeros((len(totals), count)), np.repeat(totals[:, -1:], count, axis=1))
    while width > 1:
        width //= 2
        lower, middle, upper = (totals.take(places + step * width, axis=1, mode="clip") for step in range(3))
        share = (middle - lower) / np.maximum(upper - lower, 1)
        split = blocks.first + rng.binomial((blocks.last - blocks.first).astype(np.int64), share)
        places = _interleaved(places, places + width)
        blocks = Blocks(blocks.runs.repeat(2), _interleaved(blocks.first, split), _interleaved(split, blocks.last))
        is_end = (places == 0) | (places + width > last)
        kept = np.flatnonzero((pruner.may_hold_best(blocks) | is_end) & (places <= last))
        places = places.take(kept)
        blocks = Blocks(blocks.runs.take(kept), blocks.first.take(kept, axis=1), blocks.last.take(kept, axis=1))
    return blocks, places


def _filled(blocks: Blocks, places: Indices) -> tuple[Indices, Indices, Floats]:
    """The run, place and rows below of each point that has rows. A stretch that was ruled out is one such point.

    Each run ends in a point above all its rows.
    """
    below = _interleaved(blocks.first, blocks.last)
    kept = np.flatnonzero(np.diff(below, append=0).any(axis=0))
    return blocks.runs.take(kept // 2), _interleaved(places, places + 1).take(kept), below.take(kept, axis=1)


def _interleaved(even: Array, odd: Array) -> Array:
    both = np.empty_like(even, shape=(*even.shape[:-1], 2 * even.shape[-1]))
    both[..., ::2], both[..., 1::2] = even, odd
    return both
