"""A request to fit."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from cutwise.contract import limits
from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored, numbers_of
from cutwise.contract.errors import InputError, listed, quoted, within
from cutwise.contract.fields import Count, Level, Names, Number, Positive, Probability, Weight, require_distinct
from cutwise.contract.labels import MISSING, ClassName, Labels, SegmentLabels, as_name
from cutwise.contract.models import Model, examples
from cutwise.decision.predict.coding import Coding, TextFeatures
from cutwise.decision.predict.segments import SegmentIndex
from cutwise.decision.stakes.amounts import require_staked_terms, without_partner
from cutwise.decision.terms import Terms
from cutwise.fitting.data.categories import coding_of, narrowed
from cutwise.fitting.data.censored_rows import held_at_limits, with_censoring
from cutwise.fitting.data.censoring import keyed
from cutwise.fitting.data.clusters import refuse_beside_clusters
from cutwise.fitting.data.rows import LabelledRows, Rows
from cutwise.fitting.data.sample import MOST_POINTS
from cutwise.fitting.data.segments import ContextualRows, only_where_known
from cutwise.fitting.data.splits import DEFAULT_FOLDS, ValidationPlan
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.estimators.registry import ESTIMATORS, ModelName, estimator_named
from cutwise.fitting.unlabelled.options import require_mixture_options

_TERMS = ("costs", "utilities", "actions", "abstain_cost", "order", "priors")
_MANY_UNLABELLED = 20
_MODELS_OF_CATEGORIES = ("auto", "logistic_regression")


class _FitSettings(TextFeatures, ContextualRows):
    labels: Labels | None = None  # type: ignore[assignment]
    """Each row's true class. Labels are read as text: 1, 1.0 and "1" are one class. Null is missing. Without labels,
    give `classes` from low readings to high and a family as `model`: the classes are then fitted as a mixture."""
    use_unlabelled: bool = False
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
    guarantee: bool | None = None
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
        limits.FEATURES.check(len(self.feature_names or ()), "features" if self.features else "values")
        if self.classes:
            limits.CLASSES.check(len(self.classes), "classes")
            require_distinct(self.classes, "classes")
        return self

    @model_validator(mode="after")
    def _suits_a_mixture(self) -> Self:
        if self.is_mixture:
            require_mixture_options(self)
        return self

    @model_validator(mode="after")
    def _suits_the_stakes(self) -> Self:
        if (self.stakes is None) != (self.costs_per_stake is None):
            raise without_partner("stakes" if self.stakes is None else "costs_per_stake")
        if self.stakes is not None:
            require_staked_terms(self)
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

    @model_validator(mode="after")
    def _suits_segments(self) -> Self:
        if self.segments is not None and self.bootstrap:
            detail = "A fit by segment has no bootstrap. Remove it: validation gives each segment's intervals."
            raise InputError(detail, "bootstrap")
        limits.SEGMENTS.check(len(self.segment_names), "segments")
        return self

    @model_validator(mode="after")
    def _suits_clusters(self) -> Self:
        if self.clusters is not None:
            refuse_beside_clusters(segments=self.segments, stakes=self.stakes)
        return self

    @cached_property
    def segment_names(self) -> list[str]:
        """Sorted. Names that differ only in letter case are one, spelt as in a limit or else as in most rows."""
        if self.segments is None:
            return []
        column = SegmentLabels.of(self.segments)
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
    def _estimator(self) -> Estimator:
        has_several = len(self.feature_names or ()) > 1 or bool(self.coding.categories)
        return estimator_named(self.model_name, has_several)

    @property
    def is_multivariate(self) -> bool:
        return self._estimator.multivariate

    @property
    def is_mixture(self) -> bool:
        return self.labels is None or (self.use_unlabelled and bool((self.labels.codes == MISSING).any()))

    @property
    def is_guaranteed(self) -> bool:
        return self.model_name != "empirical" if self.guarantee is None else self.guarantee

    @property
    def states_terms(self) -> bool:
        return "criterion" in self.model_fields_set or any(getattr(self, name) is not None for name in _TERMS)

    def estimator(self, classes: list[str]) -> Estimator:
        """The model's estimator, with the hyperparameters that are given."""
        with within("monitoring"):
            given = dict(self, monitoring=self.monitoring and self.rows_of(self.monitoring, classes))
        own = self._estimator
        return own.with_parameters(**{name: given[name] for name in own.parameter_names() if given[name] is not None})

    def rows(self) -> Rows:
        rows = self.rows_of(self, self.classes)
        hint = self._on_unlabelled_rows() if rows.dropped >= _MANY_UNLABELLED else ""
        for position, (name, sample) in enumerate(zip(rows.classes, rows.samples, strict=True)):
            if not sample.size:
                raise InputError(
                    f"No usable row has the label {quoted(name)}. Add some, or remove it.{hint}", "classes", position
                )
        if len(rows.classes) < 2:
            found = f"Every usable row has the label {listed(rows.classes)}" if rows.classes else "No row is usable"
            left_out = f" ({rows.dropped:,} were left out)" if rows.dropped else ""
            raise InputError(f"{found}{left_out}. A cutoff needs rows of two or more classes.{hint}", "labels")
        self.require_order_of_payoffs(rows.classes)
        warnings = [
            each.model_copy(update={"detail": each.detail + hint}) if each.code == "rows_dropped" else each
            for each in rows.warnings
        ]
        return replace(rows, warnings=warnings) if hint else rows

    def _on_unlabelled_rows(self) -> str:
        """A further sentence, where a tenth of the rows or more have no label and a mixture could take them."""
        if self.labels is None or self.is_multivariate or self.segments is not None or self.stakes is not None:
            return ""
        count = int(np.count_nonzero(self.labels.codes == MISSING))
        sentence = f" To fit the {count:,} rows without a label too, set use_unlabelled and give a family as the model."
        return sentence if 10 * count >= len(self.labels) else ""

    def require_order_of_payoffs(self, classes: list[str]) -> None:
        if self.classes is None and list in map(type, (self.costs, self.utilities, self.costs_per_stake)):
            raise InputError(
                f"An array of payoffs does not say which row is which class. List {listed(classes)} in classes, "
                "in the order of the rows, or give the payoffs as {class: {action: value}}.",
                "classes",
            )

    def rows_of(self, source: LabelledRows, classes: list[str] | None) -> Rows:
        coding = self.coding
        with within("values"):
            readings = coding.read(source.values, refuses_unknown=True).values
        if coding.categories:
            coding, readings = narrowed(coding, readings, source.in_use(numbers_of(readings), self.valid_range))
        values = self._keyed(readings) if isinstance(readings, Censored) else readings
        features = coding.terms or (["x1"] if self.is_multivariate else None)
        if self.is_multivariate and values.ndim == 1:
            values = values[:, None]
        context = self.stakes_as_context(values) if source is self else {}
        if source is self and self.segments is not None:
            positions = SegmentIndex(self.segment_names).positions(self.segments, len(values))
            values, context = only_where_known(values, positions), context | {"segments": positions.astype(float)}
        rows = source.sorted_into(
            values,
            classes,
            named=self.names_used(),
            valid_range=self.valid_range,
            context=context,
            clusters=self.clusters if source is self else None,
        )
        if len(rows.classes) > 1:
            self._estimator.check_values(values, rows.classes)
        rows = replace(rows, features=features, coding=coding)
        if not (isinstance(readings, Censored) and rows.classes):
            return rows
        if self.is_multivariate:
            return held_at_limits(rows, readings)
        rows = with_censoring(rows, readings, self.criterion)
        return rows.ranked() if self._estimator.censored_as == "ranks" else rows

    def _keyed(self, readings: Censored) -> Floats:
        other_models = f"Use auto or {'logistic_regression' if self.is_multivariate else 'a family such as lognormal'}."
        for is_refused, subject, remedy in (
            (self.stakes is not None, "a fit with stakes", "Fit without stakes."),
            (self.is_mixture, "a fit to rows without labels", "Label the rows."),
            (not self._estimator.censored_as, f"the model {quoted(self.model_name)}", other_models),
        ):
            if is_refused:
                raise readings.refusal(subject, remedy, "values")
        return keyed(readings)

    def names_used(self) -> Iterator[str]:
        """Every name in the request that may be a class's."""
        for table in self.costs or self.utilities, self.costs_per_stake:
            yield from table if isinstance(table, dict) else ()
        yield from self.priors or ()
        yield from _texts_in(self.criterion.model_dump(), ("class", "given_class", "positive"))
        yield from [self.positive] if self.positive else ()
        if self.actions is None:
            yield from self.order if isinstance(self.order, list) else ()
            yield from _texts_in(self.criterion.model_dump(), ("action", "given_action", "actions"))
            yield from [self.fallback_action] if self.fallback_action else ()


def with_labels_as_keys(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return {as_name(name): with_labels_as_keys(row) for name, row in table.items()}


def _texts_in(value: Any, keys: tuple[str, ...], key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _texts_in(inner, keys, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts_in(inner, keys, key)
    elif isinstance(value, str) and key in keys:
        yield value
