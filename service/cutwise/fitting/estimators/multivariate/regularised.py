"""Friedman's regularised discriminant analysis, on standardised features."""

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.multivariate.discriminants import Forms
from cutwise.fitting.estimators.multivariate.covariance import oracle_shrinkage, toward_diagonal
from cutwise.fitting.estimators.multivariate.folds import Folds

# Added to every variance, which is at most about 1, so that constant and collinear features do no harm.
_LEAST_VARIANCE = 1e-7


def regularised_discriminants(folds: Folds, *, shrinks: bool, quadratic: bool = False) -> list[Forms]:
    """Normal classes' log likelihood ratios. Correlations may shrink toward 0, by the oracle's amount.

    A class's own covariance is averaged with the pooled one, which counts as 2 rows, or with shrinkage as p + 2.
    """
    means, dofs, width = folds.means, np.maximum(folds.sizes - 1, 0)[..., None, None], len(folds.cases.points)
    dof = dofs.sum(axis=1)
    pooled = folds.pooled_scatters / np.maximum(dof, 1) + _LEAST_VARIANCE * np.eye(width)
    if not quadratic:
        weights = np.linalg.solve(_shrunk(pooled, dof) if shrinks else pooled, (means[:, 1:] - means[:, :1]).mT).mT
        return list(map(Forms, weights, np.vecdot(weights, means[:, 1:] + means[:, :1]) / -2))
    borrowed = 2 + width * shrinks
    covariances = (folds.scatters + borrowed * pooled[:, None]) / (dofs + borrowed)
    covariances = _shrunk(covariances, dofs + borrowed) if shrinks else covariances
    precisions = np.linalg.inv(covariances)
    weights = np.matvec(precisions, means)
    offsets = (np.vecdot(weights, means) + np.linalg.slogdet(covariances)[1]) / -2
    return list(map(Forms, *(each[:, 1:] - each[:, :1] for each in (weights, offsets, precisions / -2))))


def _shrunk(covariances: Floats, dofs: Floats) -> Floats:
    sds = np.sqrt(covariances.diagonal(axis1=-2, axis2=-1))
    return toward_diagonal(covariances, oracle_shrinkage(covariances / (sds[..., None] * sds[..., None, :]), dofs))
