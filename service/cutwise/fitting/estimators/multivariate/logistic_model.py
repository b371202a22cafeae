"""Multinomial logistic models by Newton's method. Formulas give each later class's log odds against the first."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.decision.multivariate.discriminants import Forms
from cutwise.fitting.data.rows import Rows

_Derivatives = tuple[float, Floats, Floats | None]
_Objective = Callable[[Floats, bool], _Derivatives]
"""A loss, its gradient and, if asked for, its Hessian."""

_NEWTON_STEPS, _HALVINGS = 30, 40
EXACT, ROUGH = 1e-7, 1e-2
_CELLS_PER_BLOCK = 2**17
_ROWS_TO_START_ON = 10_000
_NO_VARIANCE = 1e-10
_BIAS_PRECISION, _LEAST_SLOPE = 0.04, 0.01


class Cases(NamedTuple):
    """All the classes' rows together, as columns."""

    points: Floats
    classes: Indices
    counts: Floats
    log_shares: Floats
    """Each later class's log odds against the first, before any reading."""

    @classmethod
    def of(cls, rows: Rows) -> Self:
        """With survey weights, the classes keep their totals' proportions, and add up to the effective size."""
        samples, totals = rows.samples, rows.totals
        factors = totals / rows.sizes * (rows.sizes.sum() / totals.sum())
        return cls(
            np.concatenate([each.values.T for each in samples], axis=1),
            np.repeat(np.arange(len(samples)), [len(each.values) for each in samples]),
            np.concatenate([each.counts * factor for each, factor in zip(samples, factors, strict=True)]),
            np.log(totals[1:] / totals[0]),
        )

    def hits(self) -> Floats:
        """For each later class, the counts of its own rows and 0 for the others."""
        return np.asarray((self.classes == np.arange(1, len(self.log_shares) + 1)[:, None]) * self.counts)


def probabilities_of(log_odds: Floats) -> tuple[Floats, Floats]:
    """The later classes' probabilities, and log(1 + Σ odds)."""
    top = log_odds.max(axis=0, initial=0)
    odds = np.exp(log_odds - top)
    total = odds.sum(axis=0) + np.exp(-top)
    return odds / total, np.log(total) + top


class LogisticModel:
    """Works in whitened features. Of collinear ones it gives the least standardised weights that fit."""

    def __init__(self, cases: Cases) -> None:
        self._cases, self._hits, size = cases, cases.hits(), cases.counts.sum()
        self._mean = cases.points @ cases.counts / size
        self._design = np.ones((len(cases.points) + 1, len(cases.counts)))
        centred = np.subtract(cases.points, self._mean[:, None], out=self._design[1:])
        is_plain = bool((cases.counts == 1).all())
        covariance = (centred if is_plain else centred * cases.counts) @ centred.T / size
        sds = np.sqrt(covariance.diagonal())
        sds[sds <= 64 * np.spacing(np.abs(self._mean))] = np.inf
        variances, axes = np.linalg.eigh(covariance / np.outer(sds, sds))
        kept = variances > _NO_VARIANCE
        self._variances = variances[kept]
        self._whitener = (axes[:, kept] / np.sqrt(self._variances)).T / sds
        self._loadings = covariance @ self._whitener.T
        self._design = self._design[: len(self._variances) + 1]
        self._design[1:] = self._whitener @ centred

    def fit(self, ridge: float, tolerance: float, near: Forms | None = None) -> Forms | None:
        """Log odds with the least loss -log L + ridge Σₖ |βₖ - mean β|², in standardised features; None if none has."""
        count, width = len(self._cases.log_shares), len(self._design)
        penalty = 2 * ridge * np.kron(np.eye(count) - 1 / (count + 1), np.diag([0, *1 / self._variances]))
        start = np.zeros((count, width))
        start[:, 0] = self._cases.log_shares
        if near:
            start[:, 0] = near.offsets + near.weights @ self._mean
            start[:, 1:] = near.weights @ self._loadings
        coefficients = start.ravel()
        if not near and (stride := len(self._cases.counts) // _ROWS_TO_START_ON) > 2:
            coefficients, _ = _newton(self._objective(penalty + np.eye(start.size), stride), coefficients, ROUGH)
        coefficients, has_converged = _newton(self._objective(penalty, 1), coefficients, tolerance)
        if not (has_converged or ridge):
            return None
        table = coefficients.reshape(count, width)
        weights = table[:, 1:] @ self._whitener
        return Forms(weights, table[:, 0] - weights @ self._mean)

    def _objective(self, penalty: Floats, stride: int) -> _Objective:
        design, hits, counts = (
            np.ascontiguousarray(each[..., ::stride]) for each in (self._design, self._hits, self._cases.counts)
        )
        count, width, observed = len(hits), len(design), hits @ design.T
        size = max(_CELLS_PER_BLOCK // observed.size, 256)

        def derivatives(coefficients: Floats, with_hessian: bool) -> _Derivatives:
            table, pull = coefficients.reshape(count, width), penalty @ coefficients
            loss, gradient = float(coefficients @ (pull / 2 - observed.ravel())), pull - observed.ravel()
            hessian = penalty.copy()
            for start in range(0, len(counts), size):
                points, own = design[:, start : start + size], counts[start : start + size]
                shares, normalisers = probabilities_of(table @ points)
                loss += float(normalisers @ own)
                gradient += ((shares * own) @ points.T).ravel()
                if with_hessian:
                    hessian += _information(points, shares, own)
            return loss, gradient, hessian if with_hessian else None

        return derivatives


def _information(points: Floats, shares: Floats, counts: Floats) -> Floats:
    """Σ n (diag p - ppᵀ) ⊗ xxᵀ."""
    if len(shares) == 1:
        return np.asarray((points * (counts * shares[0] * (1 - shares[0]))) @ points.T)
    count, width = len(shares), len(points)
    terms = (shares[:, None] * points).reshape(count * width, -1)
    weighted = terms * counts
    information: Floats = -(weighted @ terms.T)
    own = np.arange(count)
    information.reshape(count, width, count, width)[own, :, own] += (weighted @ points.T).reshape(count, width, width)
    return information


def recalibration(scores: Cases) -> tuple[float, Floats]:
    """Temperature scaling with biases: the most probable t and b for which t·s + b are log likelihood ratios."""
    s, counts, count = scores.points, scores.counts, len(scores.points)
    hits = scores.hits()
    observed = np.append(np.vdot(hits, s), hits.sum(axis=1))
    usual, precisions = np.eye(count + 1)[0], np.array([1, *[_BIAS_PRECISION] * count])

    def derivatives(parameters: Floats, _: bool) -> _Derivatives:
        shares, normalisers = probabilities_of(parameters[0] * s + (parameters[1:] + scores.log_shares)[:, None])
        mean, weighted, pull = (shares * s).sum(axis=0), shares * counts, precisions * (parameters - usual)
        hessian = np.diag(precisions)
        hessian[0, 0] += max(np.vdot(weighted * s, s) - (mean * mean) @ counts, 0)
        hessian[0, 1:] = hessian[1:, 0] = (weighted * (s - mean)).sum(axis=1)
        hessian[1:, 1:] += np.diag(weighted.sum(axis=1)) - weighted @ shares.T
        loss = float(normalisers @ counts - parameters @ observed + pull @ (parameters - usual) / 2)
        return loss, np.append(mean @ counts, weighted.sum(axis=1)) - observed + pull, hessian

    parameters, _ = _newton(derivatives, usual / max(1, float(np.abs(s).mean()) / 4), ROUGH)
    # Held-out scores of pure noise can slope the wrong way, which says nothing of new cases.
    return (float(parameters[0]), parameters[1:]) if parameters[0] > 0 else (_LEAST_SLOPE, np.zeros(count))


def _newton(objective: _Objective, x: Floats, tolerance: float) -> tuple[Floats, bool]:
    """Damped Newton, and whether its steps died out. On separated classes they do not: there is no minimum."""
    loss, gradient, hessian = objective(x, True)
    assert hessian is not None
    for _ in range(_NEWTON_STEPS):
        try:
            step = np.linalg.solve(hessian, gradient)
        except np.linalg.LinAlgError:
            break
        if (length := np.abs(step).max()) < tolerance:
            return x - step, True
        for _ in range(_HALVINGS):
            # After a short step the old Hessian is still good.
            reached, slope, curvature = objective(x - step, length > 0.005)
            if reached <= loss + 1e-11 * (1 + abs(loss)):
                break
            step /= 2
        else:
            break
        x, loss, gradient, hessian = x - step, reached, slope, hessian if curvature is None else curvature
    return x, False
