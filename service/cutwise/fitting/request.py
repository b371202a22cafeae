"""A request to fit."""

from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from cutwise.contract import limits
from cutwise.contract.errors import InputError, listed, quoted, within
from cutwise.contract.fields import Count, Flag, Level, Names, Number, Positive, Probability, Weight, require_distinct
from cutwise.contract.labels import MISSING, ClassName, Labels, SegmentLabels, as_name
from cutwise.contract.models import Model, examples
from cutwise.decision.predict.coding import Coding, TextFeatures
from cutwise.decision.stakes.amounts import require_staked_terms, without_partner
from cutwise.decision.terms import Terms
from cutwise.fitting.data.categories import coding_of
from cutwise.fitting.data.clusters import refuse_beside_clusters
from cutwise.fitting.data.context import ContextualRows
from cutwise.fitting.data.rows import LabelledRows
from cutwise.fitting.data.sample import MOST_POINTS
from cutwise.fitting.data.splits import DEFAULT_FOLDS, ValidationPlan
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.registry import ESTIMATORS, ModelName, estimator_named
from cutwise.fitting.unlabelled.options import require_mixture_options

_TERMS = ("costs", "utilities", "actions", "abstain_cost", "order", "priors")
_MODELS_OF_CATEGORIES = ("auto", "logistic_regression")


class _FitSettings(TextFeatures, ContextualRows):
    labels: Labels | None = None  # type: ignore[assignment]
    """Each row's true class. Labels are read as text: 1, 1.0 and "1" are one class. Null is missing. Without labels,
    give `classes` from low readings to high and a family as `model`: the classes are then fitted as a mixture."""
    use_unlabelled: Flag = False
    """Whether rows without a label join those with one, in a mixture of the family given as `model`."""
    features: Annotated[Names, Field(min_length=1)] | None = None
    """The names of the measurements, in the order of each row of `values`."""
    model: ModelName | None = None
    """For one feature: `auto` (default), which aims for the lowest cost on new rows; `empirical`, the exact optimum
    on these rows; `kde`; `histogram`; or a family, fitted by maximum likelihood. For several: `auto` (default),
    `logistic_regression`, `lda`, `qda`, `naive_bayes`, `naive_histogram` or `piecewise`; or `probabilities`, for a
    model's probability of each class, in the order of `classes`."""
    priors: dict[ClassName, Weight] | None = None
    """How common each class is where the rule will be used. Default: its share of the rows."""
    classes: Annotated[list[ClassName], Field(min_length=2, fail_fast=True)] | None = None
    """The classes, in order. Needed if costs or utilities are an array. Default: the labels, sorted."""
    positive: ClassName | None = None
    """The class to detect. `piecewise` needs it. Default, of two classes: 1, true or yes, else the rarer one."""
    guarantee: Flag | None = None
    """Whether each limit (`limits`, `neyman_pearson`, `precision`, `rule_in_out`) is to hold on new cases, with
    probability `level`. Rows too few for that are refused. False aims at the limit instead, which new cases then break
    about half the time. Default: true; false for `empirical`, which counts on the rows."""
    bootstrap: Count = 0
    """How many times to resample each class and refit, for intervals. 1,000 is usual."""
    level: Level = 0.95
    """The confidence level of the intervals and of `guarantee`."""
    seed: Count = 0
    """Seeds the folds and the resamples."""
    validation: ValidationPlan = ValidationPlan(folds=DEFAULT_FOLDS)
    """How to test the fit on rows that it did not see. Default: 5 folds."""


class _Hyperparameters(Model):
    """Each is refused unless the model's estimator has a parameter of its name."""

    bins: Annotated[Count, Field(ge=1, le=MOST_POINTS)] | None = None
    """With `histogram` and `naive_histogram`: how many bins of equal count. Default: 3 to 20, by the rows at hand."""
    bandwidth: Positive | None = None
    """With `kde`: the kernel's standard deviation. Default: Silverman's rule, for each class."""
    trials: Count | None = None
    """With `binomial`: the number of trials behind each count. Default: the most likely number, for each class."""
    monitoring: LabelledRows | None = None
    """With `piecewise`: other rows, which say when more planes stop helping."""
    max_planes: Annotated[Count, Field(ge=1, le=100)] | None = None
    """With `piecewise`: the most planes to add. Default: 10."""
    spanning_constant: Annotated[Number, Field(ge=1e-6, le=10)] | None = None
    """With `piecewise`: the size of the first simplex, as a share of the plane's decision vector. Default: 0.1."""
    restarts: Annotated[Count, Field(le=100)] | None = None
    """With `piecewise`: how often each plane's simplex is spanned afresh around the best so far. Default: 2."""
    shrinkage: Probability | None = None
    """With `lda` and `qda`: how far to draw the correlations toward 0, from 0 to 1. It steadies a fit to few rows.
    Default: none, unless the rows do not settle the covariance."""


class FitRequest(_Hyperparameters, Terms, _FitSettings):
    """Labelled rows, the model to fit to them, and the terms of the decision."""

    model_config = examples(
        {
            "values": [1.9, 2.4, 2.6, 2.9, 3.1, 3.3, 3.8, 4.6, 3.6, 4.9, 5.4, 6.1, 6.8],
            "labels": [*["sound"] * 8, *["cracked"] * 5],
            "priors": {"sound": 0.95, "cracked": 0.05},
            "costs": {"sound": {"cracked": 4}, "cracked": {"sound": 150}},
            "positive": "cracked",
            "bootstrap": 200,
        }
    )

    @field_validator("costs", "utilities", "costs_per_stake", mode="before")
    @classmethod
    def _labels_as_keys(cls, table: Any) -> Any:
        return with_labels_as_keys(table)

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        limits.RESAMPLES.check(self.bootstrap, "bootstrap")
        limits.SEGMENTS.check(len(self.segment_names), "segments")
        limits.FEATURES.check(len(self.feature_names or ()), "features" if self.features else "values")
        if self.classes:
            limits.CLASSES.check(len(self.classes), "classes")
            require_distinct(self.classes, "classes")
        return self

    @model_validator(mode="after")
    def _options_go_together(self) -> Self:
        if self.is_mixture:
            require_mixture_options(self)
        if (self.stakes is None) != (self.costs_per_stake is None):
            raise without_partner("stakes" if self.stakes is None else "costs_per_stake")
        if self.stakes is not None:
            require_staked_terms(self)
        if self.clusters is not None:
            refuse_beside_clusters(self.stakes)
        if self.segments is not None and self.bootstrap:
            detail = "A fit by segment has no bootstrap. Remove it: validation gives each segment's intervals."
            raise InputError(detail, "bootstrap")
        return self

    @model_validator(mode="after")
    def _suits_the_model(self) -> Self:
        model, width = self.model_name, len(self.feature_names or ())
        self.coding.check(self.valid_range)
        if self.coding.categories and model not in _MODELS_OF_CATEGORIES:
            raise InputError(
                f"{quoted(model)} takes numbers, and {listed(self.coding.categories)} is text. Use auto or "
                "logistic_regression or, if its names have an order, list them in grades.",
                "model",
            )
        if width > 1 and not self.is_multivariate:
            others = listed([name for name, each in ESTIMATORS.items() if each.multivariate or name == "auto"])
            raise InputError(
                f"{quoted(model)} takes one feature, and there are {width}. Keep one, or use one of: {others}.", "model"
            )
        for name in _Hyperparameters.model_fields:
            if getattr(self, name) is not None and name not in ESTIMATORS[model].parameter_names():
                others = listed([other for other, each in ESTIMATORS.items() if name in each.parameter_names()])
                raise InputError(f"The model {quoted(model)} has no {name}. Remove it, or use {others}.", name)
        if ESTIMATORS[model].needs_positive and self.positive is None:
            raise InputError(f"{model} detects one class against the others. Name it in positive.", "positive")
        return self

    @cached_property
    def segment_names(self) -> list[str]:
        """Sorted. Names that differ only in letter case are one, spelt as in a limit or else as in most rows."""
        if self.segments is None:
            return []
        with within("segments"):
            column = SegmentLabels.of(self.segments).refuse_slips("segment")
        uses = np.bincount(column.codes[column.codes >= 0], minlength=len(column.names)).tolist()
        spellings = {name.casefold(): name for _, name in sorted(zip(uses, column.names, strict=True))}
        stated = {limit.segment.casefold(): limit.segment for limit in self.limits if limit.segment}
        return sorted(stated.get(folded, name) for folded, name in spellings.items())

    @property
    def feature_names(self) -> list[str] | None:
        return self.coding.features

    @cached_property
    def coding(self) -> Coding:
        """With the categories that are stated, and those of any other column of text."""
        return coding_of(self.values, self.features, self, self.weights)

    @property
    def model_name(self) -> ModelName:
        return self.model or "auto"

    @property
    def estimator(self) -> Estimator:
        """Without the hyperparameters, which `estimator_of` sets."""
        has_several = len(self.feature_names or ()) > 1 or bool(self.coding.categories)
        return estimator_named(self.model_name, has_several)

    @property
    def is_multivariate(self) -> bool:
        return self.estimator.multivariate

    @property
    def is_mixture(self) -> bool:
        return self.labels is None or (self.use_unlabelled and bool((self.labels.codes == MISSING).any()))

    @property
    def is_guaranteed(self) -> bool:
        return self.model_name != "empirical" if self.guarantee is None else self.guarantee

    @property
    def states_terms(self) -> bool:
        return "criterion" in self.model_fields_set or any(getattr(self, name) is not None for name in _TERMS)


def with_labels_as_keys(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return {as_name(name): with_labels_as_keys(row) for name, row in table.items()}
