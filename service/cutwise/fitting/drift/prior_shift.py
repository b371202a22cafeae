"""Prior shift: the priors π that maximise Σᵢ log Σₖ πₖ p(xᵢ | k), with the classes' distributions held fixed."""

import numpy as np
from scipy.special import stdtrit

from cutwise.contract.arrays import Floats
from cutwise.fitting.evaluation.rates import Rate

_STEPS = 100
# Many observations start from the answer for a few of them.
_FEW, _STRIDE = 1000, 50
# Keeps the hessian invertible where classes cannot be told apart.
_RIDGE = 1e-12


def estimate_priors(likelihoods: Floats, counts: Floats, start: Floats) -> Floats:
    """Newton's method on mean(log mixture) - sum(shares), whose maximum has shares that add up to 1."""
    if len(counts) > _FEW * _STRIDE:
        start = estimate_priors(likelihoods[:, ::_STRIDE].copy(), counts[::_STRIDE], start)
    weights = counts / counts.sum()
    shares = start if start.min() > 1e-6 else (start + 1 / len(start)) / 2
    # Steps of expectation-maximisation bring every share to its order of magnitude.
    for _ in range(2):
        shares = shares * (likelihoods @ (weights / (shares @ likelihoods)))
    mixture = shares @ likelihoods
    for _ in range(_STEPS):
        ratios = likelihoods / mixture
        weighted = ratios * weights
        gradient, hessian = weighted.sum(axis=1) - 1, weighted @ ratios.T
        step = _newton_step(shares, gradient, hessian + _RIDGE * np.diag(1 + hessian.diagonal()))
        if gradient @ step < 1e-13:
            shares = shares + step
            break
        change = step @ ratios
        # No observation may lose nearly all of its likelihood in one step: the quadratic is a poor guide there.
        length = min(1.0, 0.9 / -change.min()) if change.min() < 0 else 1.0
        while length > 1e-9 and weights @ np.log1p(length * change) < length * step.sum():
            length /= 2
        shares = shares + length * step
        mixture = shares @ likelihoods
    shares = np.where(shares > 1e-14, shares, 0)
    return np.asarray(shares / shares.sum())


def _newton_step(shares: Floats, gradient: Floats, hessian: Floats) -> Floats:
    """To the quadratic's maximum among shares that are not negative."""
    step = np.asarray(np.linalg.solve(hessian, gradient), dtype=np.float64)
    if (shares + step).min() >= 0:
        return step
    from scipy.optimize import nnls

    root = np.linalg.cholesky(hessian).T
    return np.asarray(nnls(root, root @ shares + np.linalg.solve(root.T, gradient))[0] - shares)


def prior_intervals(likelihoods: Floats, counts: Floats, shares: Floats, sizes: Floats, level: float) -> Floats:
    """Clopper-Pearson as if labels were known, widened by the excess variance in the inverse Fisher information.

    `sizes` are the rows that each class's distribution was estimated from.
    """
    total = counts.sum()
    # At a share of 0 the information is read a few cases inside, where it is finite.
    inside = (shares * total + 1) / (total + len(shares))
    ratios = likelihoods / (inside @ likelihoods)
    scores = ratios[:-1] - ratios[-1]
    information = (scores * counts) @ scores.T / total
    inverse = np.linalg.inv(information + _RIDGE * np.diag(1 + information.diagonal()))
    influence = np.vstack([inverse, -inverse.sum(axis=0)])
    variance = np.append(inverse.diagonal(), inverse.sum()) / total
    if np.isfinite(sizes).any():
        effects = influence @ scores
        by_class = ratios * counts
        by_class /= by_class.sum(axis=1, keepdims=True) + 1e-300
        spreads = np.square(effects) @ by_class.T - np.square(effects @ by_class.T)
        variance += spreads @ (inside**2 / sizes)
    # The classes' spreads are themselves estimates, so the reach is Student's.
    quantile = stdtrit(np.clip(sizes.min() - 1, 1, 1e9), (1 - level) / 2)
    extra = quantile**2 * np.maximum(variance - inside * (1 - inside) / total, 0)
    known = np.array([Rate(share, total).ends(level) for share in shares])
    reach = np.sqrt((known - shares[:, None]) ** 2 + extra[:, None])
    return np.asarray((shares[:, None] + reach * [-1, 1]).clip(0, 1))
