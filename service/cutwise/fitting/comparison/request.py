"""A request to compare markers: a fit's, without the options that a comparison cannot honour."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import field_validator, model_validator

from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored, numbers_of
from cutwise.contract.errors import InputError, listed, quoted, within
from cutwise.contract.models import Model, examples, with_fields_of
from cutwise.contract.reading import read
from cutwise.decision.predict.coding import Coding, TextFeatures
from cutwise.decision.predict.features import features_of
from cutwise.decision.terms import Terms
from cutwise.fitting.data.categories import coding_of
from cutwise.fitting.data.censoring import keyed
from cutwise.fitting.data.clusters import WithClusters
from cutwise.fitting.data.rows import LabelledRows, outside_of, unusable
from cutwise.fitting.data.splits import ValidationPlan
from cutwise.fitting.estimators.registry import ESTIMATORS, ModelName
from cutwise.fitting.reading import rows_of
from cutwise.fitting.request import FitRequest, with_labels_as_keys

# The answer has an entry for every pair.
_MOST_MARKERS = 200
_HYPERPARAMETERS = "bins", "bandwidth", "trials", "shrinkage"
_SETTINGS = (
    "features",
    "grades",
    "priors",
    "classes",
    "positive",
    "guarantee",
    "level",
    "seed",
    "validation",
    *_HYPERPARAMETERS,
)

if TYPE_CHECKING:

    class _Settings(Model):
        features: list[str] | None
        grades: dict[str, list[str]] | None
        validation: ValidationPlan

else:
    _Settings = with_fields_of(FitRequest, "ComparisonSettings", _SETTINGS)


def refuse_options_of_fit(fields: Any, own: type[Model], fit: type[Model]) -> Any:
    for name in fields if isinstance(fields, dict) else ():
        if name in fit.model_fields and name not in own.model_fields:
            raise InputError(f"A comparison does not take {name}. Remove it, or fit each marker with it.", name)
    return fields


class CompareRequest(_Settings, Terms, WithClusters, LabelledRows):
    """Labelled rows with several markers, and the terms of the decision."""

    model_config = examples(
        {
            "features": ["echo", "strain"],
            "values": [[1, 5], [2, 3], [3, 6], [4, 2], [6, 4], [5, 7], [7, 3], [8, 8], [9, 5], [10, 6]],
            "labels": [*["sound"] * 5, *["cracked"] * 5],
            "criterion": {"type": "youden"},
        }
    )

    model: ModelName | None = None
    """As for a fit. A model of one feature is each marker's, and a model of several is that of `combined`. The other
    is then `auto`, as both are by default."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_other_options(cls, fields: Any) -> Any:
        return refuse_options_of_fit(fields, cls, FitRequest)

    @field_validator("costs", "utilities", mode="before")
    @classmethod
    def _labels_as_keys(cls, table: Any) -> Any:
        return with_labels_as_keys(table)

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        if not 2 <= (count := len(self.markers)) <= _MOST_MARKERS:
            detail = f"A comparison takes 2 to {_MOST_MARKERS} features, and there are {max(count, 1)}. Name them here."
            raise InputError(detail, "features")
        if self.validation.folds == 0:
            raise InputError("Markers are compared on unseen rows. Use 2 or more folds.", "validation", "folds")
        if self.criterion.type == "fixed":
            detail = "Each marker needs cutoffs of its own. Use a criterion that finds them, such as youden."
            raise InputError(detail, "criterion", "type")
        if self.model in ("piecewise", "probabilities"):
            raise InputError(f"A comparison does not take the model {quoted(self.model)}. Use auto.", "model")
        return self

    @property
    def markers(self) -> list[str]:
        return self.features or features_of(self.values) or []

    def fits(self) -> tuple[dict[str, FitRequest], FitRequest]:
        """A fit to each marker, and one to them all. A row that one of them cannot use is missing from every one."""
        coding = coding_of(self.values, self.markers, TextFeatures(grades=self.grades), self.weights)
        coding.check(self.valid_range)
        if coding.categories:
            detail = (
                f"{listed(coding.categories)} is text, and a marker has an order. List its grades, or leave it out."
            )
            raise InputError(detail, "grades")
        with within("values"):
            readings = coding.read(self.values, refuses_unknown=True).values
        values = numbers_of(readings)
        is_left_out = unusable(values) | outside_of(self.valid_range, values)
        columns = values.T.copy()
        columns[:, is_left_out] = np.nan
        given = {name: getattr(self, name) for name in self.model_fields_set}
        model = {name: given.pop(name) for name in ("model", *_HYPERPARAMETERS) if name in given}
        of_marker, of_all = ({}, model) if ESTIMATORS[self.model or "auto"].multivariate else (model, {})
        alone = {
            name: read(FitRequest, given | of_marker | _readings(coding.of_one(name), column))
            for name, column in zip(self.markers, columns, strict=True)
        }
        if isinstance(readings, Censored):
            for at in np.flatnonzero(readings.signs.any(axis=0)).tolist():
                name, own = self.markers[at], readings[:, at].without(is_left_out)
                alone[name] = alone[name].model_copy(update={"values": own})
                if censoring := rows_of(alone[name]).censoring:
                    values[:, at] = np.where(is_left_out, values[:, at], censoring.ranked(keyed(own)))
        # A stated order is that of the readings, which need not be their score's.
        together = read(FitRequest, given | of_all | _readings(coding, values) | {"order": None})
        return alone, together


def _readings(coding: Coding, values: Floats) -> dict[str, Any]:
    return {"values": coding.decoded(values), **coding.fields}
