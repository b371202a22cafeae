"""Multinomial logistic models by Newton's method. Formulas give each later class's log odds against the first."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices, Mask
from cutwise.decision.multivariate.discriminants import Forms, Transform, Transforms
from cutwise.fitting.data.rows import Rows

_Derivatives = tuple[Floats, Floats, Floats | None]
_Objective = Callable[[Floats, bool], _Derivatives]
"""For each of several fits: a loss, its gradient and, if asked for, its Hessian."""

_NEWTON_STEPS, _HALVINGS = 30, 40
# Separated classes take more steps than this to reach the least loss under a trace of a penalty.
_STEPS_FROM_NEAR, _TRACE = 8, 1e-11
EXACT, ROUGH = 1e-7, 1e-2
_CELLS_PER_BLOCK = 2**17
_ROWS_TO_START_ON = 10_000
_NO_VARIANCE, _VAST_LOG = 1e-10, 600
_BIAS_PRECISION, _LEAST_SLOPE = 0.04, 0.01


class Cases(NamedTuple):
    """All the classes' rows together, as columns."""

    points: Floats
    classes: Indices
    counts: Floats
    log_shares: Floats
    """Each later class's log odds against the first, before any reading."""

    @classmethod
    def of(cls, rows: Rows, transforms: list[Transform] | None = None) -> Self:
        samples, totals, factors = rows.samples, rows.totals, cls.factors(rows)
        points, end = np.empty((samples[0].values.shape[1], sum(len(each.values) for each in samples))), 0
        at = Transforms(transforms).at if transforms else np.asarray
        # Blocks stay in the processor's cache while they are turned and transformed.
        size = _CELLS_PER_BLOCK // len(points) + 1
        for values in (each.values for each in samples):
            for block in (values[start : start + size] for start in range(0, len(values), size)):
                points[:, end : (end := end + len(block))] = at(block.T)
        return cls(
            points,
            np.repeat(np.arange(len(samples)), [len(each.values) for each in samples]),
            np.concatenate([each.counts * factor for each, factor in zip(samples, factors, strict=True)]),
            np.log(totals[1:] / totals[0]),
        )

    @staticmethod
    def factors(rows: Rows) -> Floats:
        """With survey weights, the classes keep their totals' proportions, and add up to the effective size."""
        totals, sizes = rows.totals, rows.sizes
        return np.asarray(totals / sizes * (sizes.sum() / totals.sum()))

    def hits(self) -> Floats:
        """For each later class, the counts of its own rows and 0 for the others."""
        return np.asarray((self.classes == np.arange(1, len(self.log_shares) + 1)[:, None]) * self.counts)


def probabilities_of(log_odds: Floats) -> tuple[Floats, Floats]:
    """The later classes' probabilities, and log(1 + Σ odds)."""
    # Only vast odds need scaling down.
    top = log_odds.max(axis=-2, initial=0, keepdims=True) if log_odds.max(initial=0) > _VAST_LOG else 0.0
    odds = np.exp(log_odds - top)
    total = odds.sum(axis=-2, keepdims=True) + np.exp(-top)
    odds /= total
    return odds, (np.log(total) + top)[..., 0, :]


class LogisticModel:
    """Works in whitened features. Of collinear ones it gives the least standardised weights that fit."""

    def __init__(self, cases: Cases, is_training: Mask | None = None) -> None:
        """`is_training` has a row for each of several fits, which says what cases it learns from. Default: one, all."""
        self._is_training = np.ones((1, len(cases.counts)), dtype=np.bool_) if is_training is None else is_training
        self._cases, self._hits, size = cases, cases.hits(), cases.counts.sum()
        self._mean = cases.points @ cases.counts / size
        self._design = np.ones((len(cases.points) + 1, len(cases.counts)))
        centred = np.subtract(cases.points, self._mean[:, None], out=self._design[1:])
        is_plain = bool((cases.counts == 1).all())
        covariance = (centred if is_plain else centred * cases.counts) @ centred.T / size
        sds = np.sqrt(covariance.diagonal())
        sds[sds <= 64 * np.spacing(np.abs(self._mean))] = np.inf
        variances, axes = np.linalg.eigh(covariance / (sds * sds[:, None]))
        kept = variances > _NO_VARIANCE
        self._variances = variances[kept]
        self._whitener = (axes[:, kept] / np.sqrt(self._variances)).T / sds
        self._loadings = covariance @ self._whitener.T
        self._design = self._design[: len(self._variances) + 1]
        self._design[1:] = self._whitener @ centred

    def most_likely(self, tolerance: float) -> Forms | None:
        """The first fit's log odds by maximum likelihood; None if there is no maximum."""
        fits, has_converged = self._fit(0, tolerance)
        return fits[0] if has_converged[0] else None

    def near(self, start: Forms | None) -> list[Forms]:
        """Each fit by maximum likelihood, from that of all the cases. Where either has no maximum, it is penalised."""
        if start is None:
            return self.penalised(ROUGH)
        # A trace of a penalty settles features that are collinear in one training part alone.
        fits, has_converged = self._fit(_TRACE * self._cases.counts.sum(), ROUGH, start)
        others = fits if has_converged.all() else self.penalised(ROUGH)
        return [own if is_done else other for own, other, is_done in zip(fits, others, has_converged, strict=True)]

    def penalised(self, tolerance: float) -> list[Forms]:
        """Each fit's log odds with the least loss -log L + Σₖ |βₖ - mean β|², in standardised features."""
        return self._fit(1, tolerance)[0]

    def _fit(self, ridge: float, tolerance: float, near: Forms | None = None) -> tuple[list[Forms], Mask]:
        count, width, fits = len(self._cases.log_shares), len(self._design), len(self._is_training)
        by_class, by_feature = np.eye(count) - 1 / (count + 1), np.diag([0, *2 * ridge / self._variances])
        penalty = (by_class[:, None, :, None] * by_feature[:, None]).reshape(count * width, -1)
        start = np.zeros((fits, count, width))
        start[..., 0] = self._cases.log_shares
        if near:
            start[..., 0] = near.offsets + near.weights @ self._mean
            start[..., 1:] = near.weights @ self._loadings
        coefficients = start.reshape(fits, -1)
        stride = max(len(self._cases.counts) // _ROWS_TO_START_ON, 1)
        if not near and fits * stride > 2 and self._is_training.size > _ROWS_TO_START_ON:
            # One rough fit, to a sample of all the cases, starts every fit.
            rough = self._objective(penalty + np.eye(len(penalty)), np.ones_like(self._is_training[:1]), stride)
            coefficients = _newton(rough, coefficients[:1], 10 * ROUGH)[0].repeat(fits, axis=0)
        objective, steps = self._objective(penalty, self._is_training), _STEPS_FROM_NEAR if near else _NEWTON_STEPS
        coefficients, has_converged = _newton(objective, coefficients, tolerance, steps)
        tables = coefficients.reshape(start.shape)
        weights = tables[..., 1:] @ self._whitener
        return list(map(Forms, weights, tables[..., 0] - weights @ self._mean)), has_converged

    def _objective(self, penalty: Floats, is_training: Mask, stride: int = 1) -> _Objective:
        design, hits = np.ascontiguousarray(self._design[:, ::stride]), self._hits[:, ::stride]
        is_training = is_training[:, ::stride]
        counts = self._cases.counts[::stride] * is_training
        observed = np.array([(hits * kept) @ design.T for kept in is_training])
        shape, size = observed.shape, max(_CELLS_PER_BLOCK // observed.size, 256)
        observed = observed.reshape(len(counts), -1)

        def derivatives(coefficients: Floats, with_hessian: bool) -> _Derivatives:
            tables, pull = coefficients.reshape(shape), coefficients @ penalty
            loss, gradient, hessian = np.vecdot(coefficients, pull / 2 - observed), pull - observed, penalty
            for start in range(0, counts.shape[1], size):
                points, own = design[:, start : start + size], counts[:, start : start + size]
                shares, normalisers = probabilities_of(tables @ points)
                expected = shares * own[:, None]
                loss += np.vecdot(normalisers, own)
                gradient += (expected @ points.T).reshape(gradient.shape)
                if with_hessian:
                    hessian = hessian + _information(points, shares, expected)
            return loss, gradient, hessian if with_hessian else None

        return derivatives


def _information(points: Floats, shares: Floats, expected: Floats) -> Floats:
    """Σ n (diag p - ppᵀ) ⊗ xxᵀ for each fit, given p and n p."""
    (fits, count, _), width = shares.shape, len(points)
    if count == 1:
        return np.asarray((points * (expected * (1 - shares))) @ points.T)
    terms, weighted = ((each[:, :, None] * points).reshape(fits, count * width, -1) for each in (shares, expected))
    information: Floats = -(weighted @ terms.mT)
    own, blocks = np.arange(count), (weighted @ points.T).reshape(fits, count, width, width)
    information.reshape(fits, count, width, count, width)[:, own, :, own] += blocks.swapaxes(0, 1)
    return information


def recalibration(s: Floats, cases: Cases) -> tuple[Floats, Floats]:
    """Temperature scaling with biases: the most probable t and b for which t·s + b are log likelihood ratios.

    `s` is by score, later class and case. Each score gets its own t, and its own column of b.
    """
    counts, hits, identity = cases.counts, cases.hits(), np.eye(s.shape[1] + 1)
    observed = np.empty((len(s), len(identity)))
    observed[:, 0], observed[:, 1:] = np.vecdot(s, hits).sum(axis=1), hits.sum(axis=1)
    usual, precisions = identity[0], np.array([1, *[_BIAS_PRECISION] * len(hits)])

    def derivatives(parameters: Floats, _: bool) -> _Derivatives:
        offsets, pull = parameters[:, 1:] + cases.log_shares, precisions * (parameters - usual)
        shares, normalisers = probabilities_of(parameters[:, :1, None] * s + offsets[..., None])
        mean, expected = (shares * s).sum(axis=1, keepdims=True), shares * counts
        deviations = expected * (s - mean)
        gradient = np.concatenate([mean @ counts, shares @ counts], axis=1)
        hessian = identity * (precisions + gradient * (1 - usual))[:, None]
        hessian[:, 0, 0] += np.maximum(np.vecdot(deviations, s).sum(axis=1), 0)
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = deviations.sum(axis=2)
        hessian[:, 1:, 1:] -= expected @ shares.mT
        loss = normalisers @ counts - np.vecdot(parameters, observed) + np.vecdot(pull, parameters - usual) / 2
        return loss, gradient - observed + pull, hessian

    parameters, _ = _newton(derivatives, usual / np.maximum(np.abs(s).mean(axis=(1, 2))[:, None] / 4, 1), ROUGH)
    # Held-out scores of pure noise can slope the wrong way, which says nothing of new cases.
    parameters = np.where(parameters[:, :1] > 0, parameters, _LEAST_SLOPE * usual)[..., None]
    return parameters[:, :1], parameters[:, 1:]


def _newton(objective: _Objective, x: Floats, tolerance: float, steps: int = _NEWTON_STEPS) -> tuple[Floats, Mask]:
    """Damped Newton from each row of x, and whether its steps died out. On separated classes there is no minimum."""
    loss, gradient, hessian = objective(x, True)
    assert hessian is not None
    is_done = np.zeros(len(x), dtype=np.bool_)
    for _ in range(steps):
        try:
            step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        except np.linalg.LinAlgError:
            break
        lengths = np.abs(step).max(axis=1)
        if (is_done := lengths < tolerance).all():
            return x - step, is_done
        highest = loss + 1e-11 * (1 + np.abs(loss))
        for _ in range(_HALVINGS):
            # After a short step the old Hessian is still good.
            reached, slope, curvature = objective(x - step, lengths.max() > max(0.005, 10 * tolerance))
            if (has_fallen := reached <= highest).all():
                break
            step[~has_fallen] /= 2
        else:
            return np.where(has_fallen[:, None], x - step, x), is_done
        x, loss, gradient, hessian = x - step, reached, slope, hessian if curvature is None else curvature
    return x, is_done
