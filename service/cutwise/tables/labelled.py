"""Fitting, comparing, validating and checking for drift on the rows of a file."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from cutwise.contract.errors import InputError, listed, quoted
from cutwise.contract.labels import without_slips
from cutwise.contract.models import Model
from cutwise.contract.reading import read
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.coding import Coding
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison.answer import Comparison
from cutwise.fitting.comparison.compare import compare
from cutwise.fitting.comparison.request import CompareRequest
from cutwise.fitting.drift.detect import Drift, NewRows, drift_with
from cutwise.fitting.evaluation.validate import TestSet, validate_with
from cutwise.fitting.evaluation.validation import Validation
from cutwise.fitting.fit import fit
from cutwise.fitting.request import FitRequest
from cutwise.tables.forms import (
    CompareForm,
    DriftForm,
    FeatureColumns,
    FitForm,
    StoredDriftForm,
    StoredValidateForm,
    ValidateForm,
)
from cutwise.tables.picking import features_for, in_terms_of, other_columns, read_picked, require_rows
from cutwise.tables.text_features import feature_values, values_to_fit

Request = TypeVar("Request", bound=Model)
Answer = TypeVar("Answer", bound=Fit | Comparison | Validation | Drift)

_LIKE_MISSING = re.compile(r"n[./]?a\.?|-?nan|null|<na>", re.IGNORECASE)
_DASHES = re.compile(r"[-\u2013\u2014]+")


def fit_file(path: Path, fields: FitForm | Mapping[str, Any], run: Callable[[FitRequest], Fit] = fit) -> Fit:
    form = read(FitForm, fields)
    return _answer(path, form, form.features or [], FitRequest, run)


def compare_file(
    path: Path, fields: CompareForm | Mapping[str, Any], run: Callable[[CompareRequest], Comparison] = compare
) -> Comparison:
    form = read(CompareForm, fields)
    return _answer(path, form, form.features, CompareRequest, run)


def validate_file(path: Path, fields: ValidateForm | Mapping[str, Any]) -> Validation:
    form = read(ValidateForm, fields)
    return validate_file_with(Classifier.solving(form.problem), path, form)


def validate_file_with(classifier: Classifier, path: Path, form: StoredValidateForm) -> Validation:
    features = features_for(form.features, classifier.problem.features)
    return _answer(path, form, features, TestSet, lambda rows: validate_with(classifier, rows), classifier.coding)


def drift_file(path: Path, fields: DriftForm | Mapping[str, Any]) -> Drift:
    form = read(DriftForm, fields)
    return drift_file_with(Classifier.solving(form.problem), path, form)


def drift_file_with(classifier: Classifier, path: Path, form: StoredDriftForm) -> Drift:
    features = features_for(form.features, classifier.problem.features)
    return _answer(path, form, features, NewRows, lambda rows: drift_with(classifier, rows), classifier.coding)


def _answer(
    path: Path,
    form: FeatureColumns,
    features: Sequence[str],
    request: type[Request],
    run: Callable[[Request], Answer],
    coding: Coding | None = None,
) -> Answer:
    """Run a JSON operation, with the file's columns for its rows. `coding` is that of a rule in use."""
    table, picked = read_picked(path, form, features, whole=False)
    require_rows(table)
    fields = form.request_fields(request)
    if coding:
        values = feature_values(table, picked["features"], coding).values
    else:
        fields["features"] = list(features) or [table.columns.names[picked["features"][0]]]
        stated = Coding(fields["features"], fields.get("categories") or {}, fields.get("grades") or {})
        values = values_to_fit(table, picked["features"], stated)
    fields |= other_columns(table, picked) | {"values" if "values" in request.model_fields else "observations": values}
    left_out = table.rows_left_out
    table.drop_cells()
    with in_terms_of(table, picked):
        if not coding and not fields.get("classes"):
            _refuse_slips(fields["labels"].names)
        answer = run(read(request, fields))
    changes = {"dropped": answer.dropped + left_out, "warnings": [*table.warnings, *answer.warnings]}
    return cast(Answer, answer.model_copy(update=changes))


def _refuse_slips(labels: Sequence[str]) -> None:
    """A stray full stop, letters typed in full width, na or a dash would make a class of their own."""
    first_spelling: dict[str, str] = {}
    is_dash_a_class = len(labels) < 3 or any("+" in label for label in labels)
    for label in labels:
        if _LIKE_MISSING.fullmatch(label) or (_DASHES.fullmatch(label) and not is_dash_a_class):
            raise InputError(
                f"The label {quoted(label)} may mean that the class is unknown. If so, write NA or leave the cell "
                "empty. If it is a class, list all the classes in classes.",
                "labels",
            )
        other = first_spelling.setdefault(without_slips(label), label)
        if other.casefold() != label.casefold():
            raise InputError(
                f"The labels {listed([other, label])} look like one class. Use one spelling, or list both in classes.",
                "labels",
            )
