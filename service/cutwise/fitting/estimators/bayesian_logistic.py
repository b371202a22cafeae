"""Bayesian logistic regressions of one outcome on several designs at once, by Laplace's approximation."""

import numpy as np
from scipy.special import expit

from cutwise.contract.arrays import Floats, Indices, Mask

_NEWTON_STEPS = 50
_HALVINGS = 30
# Twice the gain in log posterior that one more step would bring. `refitted` takes that step.
_CONVERGED = 0.05


class LogisticFits:
    """Each model's coefficients β have the prior N(0, I). Neighbouring values are fitted together, in bins."""

    def __init__(self, designs: Floats, starts: Indices, used: Mask, rows: Floats, hits: Floats) -> None:
        """`designs` is by model, term and value; `used` by model and bin. `rows` and `hits` are counts by value."""
        self._designs, self._starts = designs, starts
        self._size = rows.sum()
        self._base = float(np.log(hits.sum() / (rows - hits).sum()))
        binned = self._binned(rows)
        self._terms = self._binned(designs * rows) / binned
        self._coefficients, hessians = self._newton(binned * used, self._binned(hits) * used)
        self._covariances, self._log_volumes = np.linalg.inv(hessians), np.linalg.slogdet(hessians)[1][:, None] / 2

    def refitted(self, used: Mask, rows: Floats, hits: Floats) -> tuple[Floats, Floats]:
        """By model and by resample or part of the counts: the log evidence, and the logit at each value.

        One Newton step from the fit, δ = H⁻¹g, gains gᵀδ / 2. The evidence is the log posterior - log det(H) / 2.
        """
        # H is that of all the rows, and a part has its share of it.
        shares = rows.sum(axis=1, keepdims=True) / self._size
        rows, hits = (self._binned(counts) * used for counts in (rows, hits))
        coefficients = self._coefficients[:, None]
        logits = coefficients @ self._terms + self._base
        gradients = (hits - rows * expit(logits)) @ self._terms.mT - coefficients
        steps = gradients @ self._covariances / shares
        reached = _log_posterior(coefficients, logits, rows, hits) + np.vecdot(steps, gradients) / 2
        return reached - self._log_volumes, (coefficients + steps) @ self._designs + self._base

    def _binned(self, by_value: Floats) -> Floats:
        return np.add.reduceat(by_value, self._starts, axis=-1)

    def _newton(self, rows: Floats, hits: Floats) -> tuple[Floats, Floats]:
        """The posterior mode and the Hessian there, starting from least squares on the bins' own logits."""
        terms, identity = self._terms, np.eye(self._terms.shape[1])

        def solved(weights: Floats, gradient: Floats) -> tuple[Floats, Floats]:
            hessians = (terms * weights[:, None]) @ terms.mT
            hessians += identity * (1 + 1e-12 * weights.sum())
            return hessians, np.asarray(np.linalg.solve(hessians, gradient[..., None])[..., 0])

        shares = (hits + 0.25) / (rows + 0.5)
        weights = rows * shares * (1 - shares)
        working = weights * (np.log(shares / (1 - shares)) - self._base) + hits - rows * shares
        coefficients = solved(weights, np.matvec(terms, working))[1]
        logits = np.vecmat(coefficients, terms) + self._base
        log_posteriors = _log_posterior(coefficients, logits, rows, hits)
        for _ in range(_NEWTON_STEPS):
            expected = rows * (shares := expit(logits))
            gradient = np.matvec(terms, hits - expected) - coefficients
            hessians, step = solved(expected * (1 - shares), gradient)
            if np.vecdot(step, gradient).max() < _CONVERGED:
                break
            for _ in range(_HALVINGS):
                logits = np.vecmat(moved := coefficients + step, terms) + self._base
                reached = _log_posterior(moved, logits, rows, hits)
                if not (overshot := reached < log_posteriors * (1 + 1e-9)).any():
                    break
                step[overshot] /= 2
            coefficients, log_posteriors = moved, reached
        return coefficients, hessians


def _log_posterior(coefficients: Floats, logits: Floats, rows: Floats, hits: Floats) -> Floats:
    likelihood = np.vecdot(logits, hits) - np.vecdot(np.logaddexp(0, logits), rows)
    return np.asarray(likelihood - np.vecdot(coefficients, coefficients) / 2)
