"""Friedman's regularised discriminant analysis, on standardised features."""

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.multivariate.discriminants import Forms
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.estimators.multivariate.covariance import Moments, oracle_shrinkage, toward_diagonal

# Added to every variance, which is at most about 1, so that constant and collinear features do no harm.
_LEAST_VARIANCE = 1e-7


def regularised_discriminants(rows: Rows, shrinkage: float | None, *, quadratic: bool = False) -> Forms:
    """Normal classes' log likelihood ratios. Correlations shrink toward 0: by the oracle's amount for None.

    A class's own covariance is averaged with the pooled one, which counts as 2 rows, or with shrinkage as p + 2.
    """
    _, means, scatters = map(np.array, zip(*map(Moments.of, rows.samples), strict=True))
    dofs, width = np.maximum(rows.sizes - 1, 0), means.shape[1]
    pooled = scatters.sum(axis=0) / max(dofs.sum(), 1) + _LEAST_VARIANCE * np.eye(width)
    if not quadratic:
        weights = np.linalg.solve(_shrunk(pooled, dofs.sum(), shrinkage), (means[1:] - means[0]).T).T
        return Forms(weights, -np.vecdot(weights, means[1:] + means[0]) / 2)
    borrowed = 2 + (width if shrinkage is None else 0)
    covariances = np.array(
        [
            _shrunk((scatter + borrowed * pooled) / (dof + borrowed), dof + borrowed, shrinkage)
            for scatter, dof in zip(scatters, dofs, strict=True)
        ]
    )
    precisions = np.linalg.inv(covariances)
    weights = np.matvec(precisions, means)
    offsets = -(np.vecdot(weights, means) + np.linalg.slogdet(covariances)[1]) / 2
    return Forms(weights[1:] - weights[0], offsets[1:] - offsets[0], (precisions[0] - precisions[1:]) / 2)


def _shrunk(covariance: Floats, dof: float, shrinkage: float | None) -> Floats:
    if shrinkage is None:
        sds = np.sqrt(covariance.diagonal())
        shrinkage = oracle_shrinkage(covariance / np.outer(sds, sds), dof)
    return toward_diagonal(covariance, shrinkage) if shrinkage else covariance
