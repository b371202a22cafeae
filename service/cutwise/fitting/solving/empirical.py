"""Empirical risk minimisation on samples of any size, and thinning that keeps the optimal rule."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError
from cutwise.decision.compiled import Choice, CompiledProblem
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.rule import midpoint
from cutwise.decision.solve import choose
from cutwise.distributions.laws.analytic import NO_POINTS
from cutwise.distributions.laws.point_masses import merged
from cutwise.fitting.data.sample import MOST_POINTS, Sample
from cutwise.fitting.solving.pruning import Blocks, Pruner

_MOST_CELLS = 50_000_000
_CELLS_BOUNDED = 5_000_000


def is_short(samples: Sequence[Sample]) -> bool:
    return all(len(sample.values) <= MOST_POINTS for sample in samples)


def unbinned(samples: Sequence[Sample]) -> SampleConditionals:
    _require_room(samples, sum(len(sample.values) for sample in samples))
    values, counts = merged([sample.values for sample in samples], [sample.counts for sample in samples])
    return SampleConditionals(values, counts, [sample.size for sample in samples])


def binned(samples: Sequence[Sample], points: Floats) -> SampleConditionals:
    """Every row moved to the nearest of these points. A cut between two of them errs as it does on the real rows."""
    _require_room(samples, len(points))
    return SampleConditionals(points, counts_at(samples, points), [sample.size for sample in samples])


def counts_at(samples: Sequence[Sample], points: Floats) -> Floats:
    """For each sample, the rows that are nearest to each point."""
    cuts = np.concatenate([[-np.inf], midpoint(points[:-1], points[1:]), [np.inf]])
    below = np.array([sample.below(cuts) for sample in samples])
    return np.asarray(below[:, 1:] - below[:, :-1])


def _require_room(samples: Sequence[Sample], value_count: int) -> None:
    if len(samples) * value_count > _MOST_CELLS:
        raise InputError(
            f"{value_count:,} distinct values in {len(samples)} classes are too many to search with this criterion and "
            "order. Round the values, or fit a family.",
            "values",
        )


def quantile_grid(samples: Sequence[Sample], per_class: int, kept: Floats = NO_POINTS) -> Floats:
    """Each class's extremes and evenly spaced quantiles, staggered so that like classes fill each other's gaps."""
    steps = np.arange(-1, per_class + 1)
    shares = [((steps + (position + 0.5) / len(samples)) / per_class).clip(0, 1) for position in range(len(samples))]
    return _union(kept, *map(Sample.quantiles, samples, shares))


def thinned(samples: Sequence[Sample], kept: Floats = NO_POINTS) -> SampleConditionals:
    """At most MOST_POINTS points for each class, with `kept` among them."""
    if is_short(samples):
        return unbinned(samples)
    per_class = (MOST_POINTS - len(kept)) // 2 - 2
    while per_class > 0:
        conditionals = binned(samples, quantile_grid(samples, per_class, kept))
        longest = int(np.count_nonzero(conditionals.counts, axis=1).max())
        if longest <= MOST_POINTS:
            return conditionals
        per_class = int(0.99 * per_class * (MOST_POINTS - len(kept)) / (longest - len(kept)))
    raise InputError(
        f"The rule has too many thresholds for a problem of {MOST_POINTS:,} points per class. On this many rows, use "
        "the order 'auto' or a list, or a model that smooths, such as kde.",
        "order",
    )


def neighbours(samples: Sequence[Sample], cuts: Sequence[float] | Floats) -> Floats:
    """The nearest observed value on each side of each cut."""
    below, above = np.full(len(cuts), -np.inf), np.full(len(cuts), np.inf)
    for sample in samples:
        places = sample.values.searchsorted(cuts)
        np.maximum(below, sample.values.take(places - 1, mode="clip"), out=below, where=places > 0)
        np.minimum(above, sample.values.take(places, mode="clip"), out=above, where=places < len(sample.values))
    return _union(below[below > -np.inf], above[above < np.inf])


def empirical_optimum(samples: Sequence[Sample], compiled: CompiledProblem, pruner: Pruner | None) -> Choice:
    """The best rule with these samples as the conditionals. Long samples are first pruned to candidate values."""
    if pruner is not None and not is_short(samples):
        # A refusal says what can be reached, which takes every value.
        with suppress(InputError):
            return choose(compiled._replace(conditionals=binned(samples, _candidates(samples, pruner))))
    return choose(compiled._replace(conditionals=unbinned(samples)))


@np.errstate(all="ignore")
def _candidates(samples: Sequence[Sample], pruner: Pruner) -> Floats:
    """All values in the blocks that may hold a best cut, and one for each stretch between those."""
    rows = sum(len(sample.values) for sample in samples)
    # Every cut adds its slack to the bound, so more cuts need finer blocks.
    blocks = min(6 * math.isqrt(rows) * (len(pruner.order) - 1), _CELLS_BOUNDED // len(pruner.order))
    edges = quantile_grid(samples, max(min(blocks, rows) // len(samples), 8))
    places = [sample.values.searchsorted(np.append(edges, [np.inf, np.inf])) for sample in samples]
    below = np.array([sample.before(own) for sample, own in zip(samples, places, strict=True)])
    live = pruner.may_hold_best(Blocks(np.zeros(len(edges) + 1, dtype=np.intp), below[:, :-1], below[:, 1:]))
    changes = np.flatnonzero(np.diff(live, prepend=False, append=False))
    inside = [
        sample.values[start:stop]
        for sample, own in zip(samples, places, strict=True)
        for start, stop in own[changes].reshape(-1, 2).tolist()
    ]
    return _union(edges[[0, -1]], *inside)


def _union(*parts: Floats) -> Floats:
    return Sample.of(np.concatenate(parts), overwrite=True).values
