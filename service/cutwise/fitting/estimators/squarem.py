"""Expectation-maximisation, accelerated by Varadhan and Roland's squared extrapolation (SQUAREM)."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError


class Iterate(NamedTuple):
    distributions: Any
    log_likelihood: float
    expected: Floats
    """The rows that these distributions expect in each unobserved cell, which the next step fits."""


def squarem(step: Callable[[Floats], Iterate], start: Iterate, tolerance: float, cycles: int = 100) -> Iterate:
    """Cycles of two steps and a leap along them, until a cycle moves the log likelihood by less than `tolerance`.

    The leap is made on the expected counts, which have the same form for every family.
    """
    reached, longest = start, 4.0
    for _ in range(cycles):
        before, first = reached, step(reached.expected)
        reached = step(first.expected)
        change = first.expected - before.expected
        bend = reached.expected - first.expected - change
        length = min(math.sqrt(np.vdot(change, change) / (np.vdot(bend, bend) + 1e-300)), longest)
        if length > 1:
            with suppress(InputError):
                leap = step(np.maximum(before.expected + 2 * length * change + length**2 * bend, 0))
                is_kept = leap.log_likelihood > reached.log_likelihood - tolerance
                reached, longest = (leap, max(longest, 4 * length)) if is_kept else (reached, max(length / 4, 2))
        if not abs(reached.log_likelihood - before.log_likelihood) > tolerance:
            break
    return reached
