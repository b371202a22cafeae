"""A trial's table as ascending size classes, with each stream's share in each."""

import math
from dataclasses import dataclass

import numpy as np

from cutwise.contract import limits
from cutwise.contract.arrays import Floats, Mask
from cutwise.contract.errors import InputError
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.trades.separation.trial import STREAMS, Basis, Stream, Trial

# Percentages that were rounded and then added up can end a little off 100.
ROUNDING = 0.5


@dataclass(frozen=True)
class Sizing:
    edges: Floats
    """The trial's edges, ascending; an open one is infinite."""
    lower: Floats
    upper: Floats
    sizes: Floats
    shares: dict[Stream, Floats]
    totals: dict[Stream, float]
    """What each stream added up to, as it was given."""

    def finer_than(self, size: float, masses: Floats) -> float:
        """The mass below a size. A class's mass is spread evenly in log size or, for a class from 0, in size."""
        at = int(self.upper.searchsorted(size, side="right"))
        finer = float(masses[:at].sum())
        if at == len(masses) or size <= self.lower[at]:
            return finer
        lower, upper = self.lower[at], self.upper[at]
        if lower == 0:
            return finer + float(masses[at] * size / upper)
        width = math.log(upper / lower) if math.isfinite(upper) else 2 * math.log(self.sizes[at] / lower)
        return finer + float(masses[at] * math.log(size / lower) / width)


def sizing_of(trial: Trial) -> Sizing:
    limits.BINS.check(len(trial.edges) - 1, "edges")
    edges, descends = _ascending_edges(trial.edges)
    given: dict[Stream, list[float]] = {
        name: values for name in STREAMS if (values := getattr(trial, name)) is not None
    }
    if len(given) < 2:
        absent = next(name for name in reversed(STREAMS) if name not in given)
        raise InputError("A trial needs at least two of the streams feed, fines and coarse. Add one.", absent)
    for name, values in given.items():
        _check_length(name, len(values), len(edges), trial.basis)
    if trial.basis == "mass":
        bounds = edges
        masses = {name: np.array(values[::-1] if descends else values) for name, values in given.items()}
    else:
        if max(max(values) for values in given.values()) <= 1:
            raise InputError("No cumulative value is above 1. Give percentages, from 0 to 100.", next(iter(given)))
        bounds = np.concatenate([[0], edges, [np.inf]])
        masses = {name: _per_class(name, values, edges, descends, trial.basis) for name, values in given.items()}
    totals = {name: float(mass.sum()) for name, mass in masses.items()}
    for name, total in totals.items():
        if not total:
            raise InputError(f"{name} is empty in every class. Give its masses, or leave the stream out.", name)
    kept = np.add.reduce([*masses.values()]) > 0
    if np.count_nonzero(kept) < 2:
        raise InputError("All the material lies in one size class, which shows no curve. Give finer classes.", "edges")
    lower, upper = bounds[:-1], bounds[1:]
    sizes = (
        _usual_sizes(lower[kept], upper[kept]) if trial.sizes is None else _own_sizes(trial.sizes, lower, upper, kept)
    )
    shares = {name: mass[kept] / totals[name] for name, mass in masses.items()}
    return Sizing(edges, lower[kept], upper[kept], sizes, shares, totals)


def _ascending_edges(given: list[float | None]) -> tuple[Floats, bool]:
    edges = np.array([math.inf if edge is None else edge for edge in given])
    descends = bool(edges[0] > edges[-1])
    in_order = edges[1:] < edges[:-1] if descends else edges[1:] > edges[:-1]
    if not in_order.all():
        at = int(in_order.argmin()) + 1
        before, after = ("null" if edge is None else f"{edge:g}" for edge in given[at - 1 : at + 1])
        raise InputError(
            f"Edges must rise or fall throughout, but {after} follows {before}. "
            "Give each once, in order and in one unit, with null only at the coarse end.",
            "edges",
            at,
        )
    if (tiny := (edges > 0) & (edges < 1 / LARGEST_AMOUNT)).any():
        raise InputError(f"An edge is 0 or at least {1 / LARGEST_AMOUNT:g}. Use 0.", "edges", int(tiny.argmax()))
    return edges[::-1] if descends else edges, descends


def _check_length(name: Stream, length: int, edges: int, basis: Basis) -> None:
    if basis != "mass" and length != edges:
        raise InputError(f"{name} has {length} values for {edges} edges. Give one percentage at each edge.", name)
    if basis == "mass" and length != edges - 1:
        hint = " Add the edge 0 or null, or set basis if the values are cumulative." if length == edges else ""
        raise InputError(
            f"{name} has {length} values, but {edges} edges bound {edges - 1} classes. Give one mass per class.{hint}",
            name,
        )


def _per_class(name: Stream, values: list[float], edges: Floats, descends: bool, basis: Basis) -> Floats:
    order = range(len(values))[:: -1 if descends else 1]
    percent = np.array(values)[order]

    def refuse(at: int, detail: str) -> InputError:
        return InputError(f"{name} is {percent[at]:g}% {basis} at {edges[at]:g}{detail}", name, order[at])

    if percent.max() > 100 + ROUNDING:
        raise refuse(int(percent.argmax()), ". A cumulative percentage is at most 100.")
    whole = max(100.0, percent.max())
    passing = percent if basis == "passing" else whole - percent
    masses = np.diff(passing, prepend=0, append=whole)
    if (falls := masses < -1e-9).any():
        at = int(falls.argmax())
        trend = "fall" if basis == "passing" else "rise"
        raise refuse(
            at,
            f" but {percent[at - 1]:g}% at {edges[at - 1]:g}. The percentage {basis} cannot {trend} with size. "
            "Correct the value, or the basis.",
        )
    for end, has_no_room in ((0, edges[0] == 0), (-1, edges[-1] == np.inf)):
        if has_no_room and masses[end] > ROUNDING:
            raise refuse(end, ", which leaves material beyond that edge. Correct the value, or the basis.")
        masses[end] *= not has_no_room
    return np.where(masses > 1e-9, masses, 0.0)


def _usual_sizes(lower: Floats, upper: Floats) -> Floats:
    return np.where(lower == 0, upper / 2, np.sqrt(lower * np.where(np.isinf(upper), 2 * lower, upper)))


def _own_sizes(given: list[float], lower: Floats, upper: Floats, kept: Mask) -> Floats:
    """Sizes for all the classes, or for those that are not empty."""
    classes = upper > lower if len(given) == (upper > lower).sum() else kept
    if len(given) != classes.sum():
        raise InputError(f"There are {len(given)} sizes for {(upper > lower).sum()} classes. Give one each.", "sizes")
    order = range(len(given))[:: -1 if given[0] > given[-1] else 1]
    sizes, lower, upper = np.array(given)[order], lower[classes], upper[classes]
    if (astray := (sizes < lower) | (sizes > upper) | (np.diff(sizes, prepend=0) <= 0)).any():
        at = int(astray.argmax())
        raise InputError(
            f"The size {sizes[at]:g} cannot stand for the class from {lower[at]:g} to {upper[at]:g}. "
            "Give each class a size of its own, between its edges.",
            "sizes",
            order[at],
        )
    return sizes[kept[classes]]
