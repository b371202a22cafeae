"""Reading sizes off a measured curve, and fitting Plitt's and Whiten's models to it."""

import math
from collections.abc import Callable

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.models import finite_or_none
from cutwise.trades.separation.result import FittedCurve, GradeCurve

PartitionModel = Callable[[Floats, Floats | float], Floats]
"""The corrected curve, from log(size / cut size) and the steepness."""

_ROUNDING = 1e-12
_LOG_STEEPNESS = (math.log(0.01), math.log(200))
_PARAMETERS = 3
# The grid that a fit starts from: cut sizes as shares of the way through the log sizes, and log steepnesses.
_CUT_GRID, _STEEPNESS_GRID = np.linspace(0, 1, 33), np.linspace(math.log(0.3), math.log(20), 9)


def size_at(level: float, sizes: Floats, curve: Floats) -> float | None:
    """The coarsest size at which a curve, straight in log size between its points, is at a level."""
    coarser, gap_above = math.nan, math.nan
    for size, gap in zip(sizes[::-1].tolist(), (curve[::-1] - level).tolist(), strict=True):
        if abs(gap) <= _ROUNDING:
            return float(size)
        if gap * gap_above < 0:
            return float(size * (coarser / size) ** (gap / (gap - gap_above)))
        if not math.isnan(gap):
            coarser, gap_above = size, gap
    return None


def read_off(sizes: Floats, grade: Floats) -> GradeCurve:
    d25, cut_size, d75 = (size_at(level, sizes, grade) for level in (0.25, 0.5, 0.75))
    probable_error = (d75 - d25) / 2 if d25 and d75 else None
    return GradeCurve(
        grade_efficiency=[finite_or_none(share) for share in grade.tolist()],
        cut_size=cut_size,
        d25=d25,
        d75=d75,
        sharpness=d25 / d75 if d25 and d75 else None,
        probable_error=probable_error,
        imperfection=probable_error / cut_size if probable_error is not None and cut_size else None,
    )


def plitt(log_ratio: Floats, m: Floats | float) -> Floats:
    """1 - exp(-ln 2 * x^m), with x = size / cut size."""
    corrected: Floats = -np.expm1(-math.log(2) * np.exp(np.minimum(m * log_ratio, 50)))
    return corrected


def whiten(log_ratio: Floats, alpha: Floats | float) -> Floats:
    """(exp(alpha x) - 1) / (exp(alpha x) + exp(alpha) - 2), with x = size / cut size."""
    rise = np.expm1(np.minimum(alpha * np.exp(np.minimum(log_ratio, 50)), 500))
    corrected: Floats = rise / (rise + np.expm1(alpha))
    return corrected


def _projected(corrected: Floats, measured: Floats) -> tuple[Floats, Floats]:
    """The least-squares bypass and the residuals, along the last axis."""
    room, excess = 1 - corrected, measured - corrected
    bypass = np.maximum(np.vecdot(room, excess) / (np.vecdot(room, room) + 1e-300), 0)[..., None]
    return bypass, excess - bypass * room


def fit_curve(shape: PartitionModel, sizes: Floats, grade: Floats, first: int) -> FittedCurve | None:
    """Least squares from class `first` up: a grid, then Levenberg-Marquardt, with the linear bypass projected out."""
    from scipy.optimize import leastsq

    used = np.flatnonzero(~np.isnan(grade))
    used = used[used >= first]
    if len(used) < _PARAMETERS or grade[used[-1]] - grade[used].min() <= _ROUNDING:
        return None
    all_logs = np.log(sizes)
    logs, measured = all_logs[used], grade[used]

    cuts = logs[0] + (logs[-1] - logs[0]) * _CUT_GRID
    some = slice(None, None, max(len(used) // len(cuts), 1))
    _, residuals = _projected(shape(logs[some] - cuts[:, None, None], np.exp(_STEEPNESS_GRID)[:, None]), measured[some])
    row, column = divmod(int(np.vecdot(residuals, residuals).argmin()), len(_STEEPNESS_GRID))

    def parameters(step: Floats) -> tuple[float, float]:
        """Steps count from 1, because MINPACK sizes its differences by the parameter, and 0 is an ordinary value."""
        log_steepness = min(max(_STEEPNESS_GRID[column] + step[1] - 1, _LOG_STEEPNESS[0]), _LOG_STEEPNESS[1])
        return cuts[row] + step[0] - 1, math.exp(log_steepness)

    def residuals_at(step: Floats, /, *_: object, **__: object) -> Floats:
        log_cut, steepness = parameters(step)
        return _projected(shape(logs - log_cut, steepness), measured)[1]

    log_cut, steepness = parameters(leastsq(residuals_at, np.ones(2), full_output=True, xtol=1e-10, maxfev=150)[0])
    if not logs[0] <= log_cut <= logs[-1]:
        return None
    corrected = shape(all_logs - log_cut, steepness)
    (bypass,), residuals = _projected(corrected[used], measured)
    return FittedCurve(
        cut_size=math.exp(log_cut),
        steepness=steepness,
        bypass=bypass,
        rmse=math.sqrt(residuals @ residuals / len(used)),
        grade_efficiency=(bypass + (1 - bypass) * corrected).tolist(),
    )
