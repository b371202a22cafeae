"""Rules from labelled rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from cutwise.contract.arguments import ArrayLike, Fields, Label, Table
from cutwise.contract.models import Range
from cutwise.decision.criteria.base import BaseCriterion
from cutwise.fitting import fit as fitting
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison import compare as comparing
from cutwise.fitting.comparison.answer import Comparison
from cutwise.fitting.comparison.request import CompareRequest
from cutwise.fitting.data.rows import LabelledRows
from cutwise.fitting.data.splits import ValidationPlan
from cutwise.fitting.estimators.registry import ModelName
from cutwise.fitting.request import FitRequest
from cutwise.library.operation import operation


def _fit_keeping_labels(request: FitRequest) -> Fit:
    fitted = fitting.fit(request)
    return fitted if request.labels is None else fitted.with_labels(request.labels)


@operation(_fit_keeping_labels)
def fit(
    values: ArrayLike | FitRequest | Fields,
    labels: ArrayLike | None = None,
    *,
    use_unlabelled: bool = False,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    stakes: ArrayLike | None = None,
    costs_per_stake: Table | None = None,
    features: Sequence[str] | None = None,
    categories: Mapping[str, Sequence[Label]] | None = None,
    grades: Mapping[str, Sequence[Label]] | None = None,
    model: ModelName | None = None,
    priors: Mapping[Any, float] | None = None,
    classes: Sequence[Label] | None = None,
    positive: Label | None = None,
    actions: Sequence[str] | None = None,
    costs: Table | None = None,
    utilities: Table | None = None,
    abstain_cost: float | None = None,
    criterion: BaseCriterion | Fields | None = None,
    order: Literal["free", "auto"] | list[str] | None = None,
    valid_range: Range | Fields | None = None,
    fallback_action: str | None = None,
    guarantee: bool | None = None,
    bootstrap: int = 0,
    level: float = 0.95,
    seed: int = 0,
    validation: ValidationPlan | Fields | None = None,
    bins: int | None = None,
    bandwidth: float | None = None,
    trials: int | None = None,
    shrinkage: float | None = None,
    monitoring: LabelledRows | Fields | None = None,
    max_planes: int | None = None,
    spanning_constant: float | None = None,
    restarts: int | None = None,
    segments: ArrayLike | None = None,
) -> Fit:
    """Find the best rule from `values`, a number or a row for each case, and `labels`, each case's true class.

    Give `priors` if the rows' mix of classes is not that where the rule will be used, and `costs` if mistakes differ.

    Returns:
        The fitted `problem`, its `solution`, a `classifier` to predict with, `intervals`, and the `validation` on
        rows that the fit did not see.

    Example:
        >>> fitted = cutwise.fit([1, 2, 3, 7, 8, 9], [0, 0, 0, 1, 1, 1], costs={0: {1: 1}, 1: {0: 2}})
        >>> fitted.solution.thresholds, fitted.classifier.predict([4, 6])
        ([5.0], array([0, 1]))
    """


@operation(comparing.compare)
def compare(
    values: ArrayLike | CompareRequest | Fields,
    labels: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
    features: Sequence[str] | None = None,
    grades: Mapping[str, Sequence[Label]] | None = None,
    model: ModelName | None = None,
    priors: Mapping[Any, float] | None = None,
    classes: Sequence[Label] | None = None,
    positive: Label | None = None,
    actions: Sequence[str] | None = None,
    costs: Table | None = None,
    utilities: Table | None = None,
    abstain_cost: float | None = None,
    criterion: BaseCriterion | Fields | None = None,
    order: Literal["free", "auto"] | list[str] | None = None,
    valid_range: Range | Fields | None = None,
    fallback_action: str | None = None,
    guarantee: bool | None = None,
    level: float = 0.95,
    seed: int = 0,
    validation: ValidationPlan | Fields | None = None,
    bins: int | None = None,
    bandwidth: float | None = None,
    trials: int | None = None,
    shrinkage: float | None = None,
) -> Comparison:
    """Find which column of `values` tells the classes apart best, and whether all together beat it.

    Returns:
        The `markers`, each fitted alone; the `best` on unseen rows; `pairs` with DeLong's test; and `combined`.

    Example:
        >>> rows = [[1, 5], [2, 3], [3, 6], [7, 4], [8, 7], [9, 2]]
        >>> compared = cutwise.compare(rows, [0, 0, 0, 1, 1, 1], features=["echo", "strain"])
        >>> compared.best, compared.markers["echo"].auc
        ('echo', 1.0)
    """
