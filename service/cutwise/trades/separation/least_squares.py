"""Nonlinear least squares in two parameters, by the Levenberg-Marquardt method.

Importing scipy's `leastsq` costs half of a command, and it asks for each of its differences in a call of its own.
"""

from collections.abc import Callable

import numpy as np

from cutwise.contract.arrays import Floats

_STEPS, _LONGEST_STEP = 100, 0.5
_DIFFERENCE = 2.0**-25
_PROBES = np.array([[0, _DIFFERENCE, 0], [0, 0, _DIFFERENCE]])[..., None]
# From the residuals at the probes to the first one's, and their two derivatives.
_SLOPES = np.array([[_DIFFERENCE, 0, 0], [-1, 1, 0], [-1, 0, 1]]) / _DIFFERENCE
# The search ends at a step this short, or at one that promises to gain this share of the sum of squares.
_LAST_STEP, _LAST_GAIN = 1e-10, 1e-9


def least_squares(residuals_at: Callable[[Floats, Floats], Floats], x: float, y: float) -> tuple[float, float]:
    """From a start nearby. Both parameters are on a scale of 1. `residuals_at` takes columns, and gives a row each."""

    def products_at(x: float, y: float) -> list[list[float]]:
        rows = _SLOPES @ residuals_at(x + _PROBES[0], y + _PROBES[1])
        products: list[list[float]] = (rows @ rows.T).tolist()
        return products

    products, damping = products_at(x, y), 1e-6
    for _ in range(_STEPS):
        (loss, along_x, along_y), (_, xx, xy), (_, _, yy) = products
        xx, yy = xx * (1 + damping) + 1e-30, yy * (1 + damping) + 1e-30
        if not (determinant := xx * yy - xy * xy) > 0:
            break
        dx, dy = (xy * along_y - yy * along_x) / determinant, (xy * along_x - xx * along_y) / determinant
        if (length := max(abs(dx), abs(dy))) < _LAST_STEP or -dx * along_x - dy * along_y < _LAST_GAIN * loss:
            break
        share = min(_LONGEST_STEP / length, 1)
        trial = products_at(x + share * dx, y + share * dy)
        if trial[0][0] < loss:
            x, y, products, damping = x + share * dx, y + share * dy, trial, damping / 4
        else:
            damping *= 3
    return x, y
