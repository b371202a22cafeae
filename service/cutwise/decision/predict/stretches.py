"""How far a score can move while a row's censored readings range over their stretches."""

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored
from cutwise.decision.multivariate.discriminants import DiscriminantScore, Forms, Formula, Transforms
from cutwise.decision.multivariate.scores import LinearScore, PiecewiseScore, QuadraticScore

WithFormula = LinearScore | PiecewiseScore | QuadraticScore | DiscriminantScore
# Where a stretch without an end is taken to stop. Its square does not overflow.
_FAR = 1e100


@np.errstate(all="ignore")
def score_ranges(score: WithFormula, readings: Censored, valid: tuple[float, float]) -> tuple[Floats, Floats]:
    """The least and the greatest value of each formula or plane, for each row.

    From the limits z, a formula changes by Σ aⱼtⱼ + Σ bⱼₖtⱼtₖ as each tⱼ goes from 0 to 1, at its stretch's far end.
    The range is exact but for the terms with j ≠ k, which are bounded one by one.
    """
    rows = readings[:, None] if readings.ndim == 1 else readings
    near = rows.nearest.T
    far = np.where(rows.signs.T == 0, near, np.clip(_FAR * np.sign(rows.signs.T, dtype=np.float64), *valid))
    if isinstance(score, DiscriminantScore):
        forms, (near, far) = Forms.of(score.formulas), map(Transforms(score.transforms).at, (near, far))
    elif isinstance(score, QuadraticScore):
        center, own = np.array(score.centered.center)[:, None], score.centered
        forms = Forms(np.array([own.weights]), np.array([own.offset]), np.array([score.matrix]))
        near, far = near - center, far - center
    else:
        forms = Forms.of([Formula(weights=each.weights, offset=each.offset) for each in score.planes])
    steps, lows, highs = far - near, forms.at(near), forms.at(near)
    moving = np.flatnonzero(steps.any(axis=1)).tolist()
    for j in moving:
        slopes, curves = forms.weights[:, j, None] * steps[j], np.zeros(lows.shape)
        if forms.matrices is not None:
            mixed = forms.matrices[:, j] + forms.matrices[:, :, j]
            slopes, curves = slopes + mixed @ near * steps[j], mixed[:, j, None] / 2 * steps[j] ** 2
            for k in moving[: moving.index(j)]:
                cross = mixed[:, k, None] * steps[j] * steps[k]
                lows, highs = lows + np.minimum(cross, 0), highs + np.maximum(cross, 0)
        turn = np.nan_to_num(-slopes / (2 * curves)).clip(0, 1)
        changes = [0 * slopes, slopes + curves, turn * (slopes + curves * turn)]
        lows, highs = lows + np.min(changes, axis=0), highs + np.max(changes, axis=0)
    return lows, highs
