"""Points on multiples of a power of two, so that the scans of overlapping laws coincide exactly."""

import math

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.distributions.numerics.stable import Real


def power_of_two(at_most: float) -> float:
    return math.ldexp(0.5, math.frexp(at_most)[1])


def normal_lattice(sd: float) -> tuple[float, int]:
    """The step between a normal's scan points, and how many steps reach from its mean to its 1e-14 tails."""
    step = power_of_two(sd / 2.8)
    return step, int(7.7 * sd / step + 1.5)


def snapped(points: Floats, room: Floats) -> Floats:
    """Each point moved to the nearest multiple of the largest power of two within its room."""
    step = np.ldexp(0.5, np.frexp(room)[1])
    return np.rint(points / step) * step


def lattice(lower: float, upper: float, step: float) -> Floats:
    """The multiples of `step` that lie between two ends."""
    return np.arange(math.ceil(lower / step), math.floor(upper / step) + 1, dtype=np.float64) * step


def runs(firsts: Real, counts: Indices) -> tuple[Indices, Real]:
    """Runs of consecutive numbers, end to end: for each number, which run it is in, and the number."""
    run = np.arange(len(counts)).repeat(counts)
    return run, firsts[run] + (np.arange(len(run)) - (counts.cumsum() - counts)[run])
