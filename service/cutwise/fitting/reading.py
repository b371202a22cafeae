"""A fit's request, read into `Rows` and an `Estimator`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.censored import Censored, numbers_of
from cutwise.contract.errors import InputError, listed, quoted, within
from cutwise.contract.labels import MISSING
from cutwise.decision.predict.segments import SegmentIndex
from cutwise.fitting.data.categories import narrowed
from cutwise.fitting.data.censored_rows import held_at_limits, with_censoring
from cutwise.fitting.data.censoring import keyed
from cutwise.fitting.data.context import ContextualRows
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.segments import only_where_known
from cutwise.fitting.estimators.base import Estimator
from cutwise.fitting.request import FitRequest
from cutwise.fitting.unlabelled.options import NOT_IN_A_MIXTURE

_MANY_UNLABELLED = 20


def rows_of(request: FitRequest) -> Rows:
    """Refuses them unless there are two classes or more, each with some rows."""
    rows = sorted_rows(request, request.classes)
    hint = _on_unlabelled_rows(request) if rows.dropped >= _MANY_UNLABELLED else ""
    for position, (name, sample) in enumerate(zip(rows.classes, rows.samples, strict=True)):
        if not sample.size:
            detail = f"No usable row has the label {quoted(name)}. Add some, or remove it.{hint}"
            raise InputError(detail, "classes", position)
    if len(rows.classes) < 2:
        found = f"Every usable row has the label {listed(rows.classes)}" if rows.classes else "No row is usable"
        left_out = f" ({rows.dropped:,} were left out)" if rows.dropped else ""
        raise InputError(f"{found}{left_out}. A cutoff needs rows of two or more classes.{hint}", "labels")
    require_order_of_payoffs(request, rows.classes)
    warnings = [
        each.model_copy(update={"detail": each.detail + hint}) if each.code == "rows_dropped" else each
        for each in rows.warnings
    ]
    return replace(rows, warnings=warnings) if hint else rows


def estimator_of(request: FitRequest, classes: list[str]) -> Estimator:
    """The model's estimator, with the hyperparameters that are given."""
    own, given = request.estimator, dict(request)
    if request.monitoring:
        fields = dict.fromkeys(ContextualRows.model_fields) | dict(request.monitoring) | request.coding.fields
        with within("monitoring"):
            given["monitoring"] = sorted_rows(request.model_copy(update=fields), classes)
    return own.with_parameters(**{name: given[name] for name in own.parameter_names() if given[name] is not None})


def sorted_rows(request: FitRequest, classes: list[str] | None) -> Rows:
    """The usable rows of each class, with text coded as numbers and censored readings as their keys."""
    coding, context = request.coding, {}
    with within("values"):
        readings = coding.read(request.values, refuses_unknown=True).values
    if request.segments is not None:
        positions = SegmentIndex(request.segment_names).positions(request.segments, len(readings))
        readings, context = only_where_known(readings, positions), {"segments": positions.astype(float)}
    if coding.categories:
        coding, readings = narrowed(coding, readings, request.in_use(numbers_of(readings), request.valid_range))
    values = _keyed(request, readings, coding.terms) if isinstance(readings, Censored) else readings
    if request.is_multivariate and values.ndim == 1:
        values = values[:, None]
    rows = request.sorted_into(
        values,
        classes,
        named=names_used(request),
        valid_range=request.valid_range,
        context=request.stakes_as_context(values) | context,
        clusters=request.clusters,
    )
    if len(rows.classes) > 1:
        request.estimator.check_values(values, rows.classes)
    rows = replace(rows, features=coding.terms or (["x1"] if request.is_multivariate else None), coding=coding)
    if not (isinstance(readings, Censored) and rows.classes):
        return rows
    if request.is_multivariate:
        return held_at_limits(rows, readings)
    rows = with_censoring(rows, readings, request.criterion)
    return rows.ranked() if request.estimator.censored_as == "ranks" else rows


def require_order_of_payoffs(request: FitRequest, classes: list[str]) -> None:
    if request.classes is None and list in map(type, (request.costs, request.utilities, request.costs_per_stake)):
        raise InputError(
            f"An array of payoffs does not say which row is which class. List {listed(classes)} in classes, "
            "in the order of the rows, or give the payoffs as {class: {action: value}}.",
            "classes",
        )


def names_used(request: FitRequest) -> Iterator[str]:
    """Every name in the request that may be a class's."""
    for table in request.costs or request.utilities, request.costs_per_stake, request.priors:
        yield from table if isinstance(table, dict) else ()
    criterion = request.criterion.model_dump()
    yield from _texts_in(criterion, ("class", "given_class", "positive"))
    yield from [request.positive] if request.positive else ()
    if request.actions is None:
        yield from request.order if isinstance(request.order, list) else ()
        yield from _texts_in(criterion, ("action", "given_action", "actions"))
        yield from [request.fallback_action] if request.fallback_action else ()


def _keyed(request: FitRequest, readings: Censored, terms: list[str] | None) -> Floats:
    if request.stakes is not None:
        raise readings.refusal("a fit with stakes", "Fit without stakes.", "values", terms=terms)
    if not request.estimator.censored_as:
        other = "logistic_regression" if request.is_multivariate else "a family such as lognormal"
        subject = f"the model {quoted(request.model_name)}"
        raise readings.refusal(subject, f"Use auto or {other}.", "values", terms=terms)
    return keyed(readings)


def _on_unlabelled_rows(request: FitRequest) -> str:
    """A further sentence, where a tenth of the rows or more have no label and a mixture could take them."""
    labels = request.labels
    if (
        labels is None
        or request.is_multivariate
        or any(getattr(request, name) is not None for name in NOT_IN_A_MIXTURE)
    ):
        return ""
    count = int(np.count_nonzero(labels.codes == MISSING))
    sentence = f" To fit the {count:,} rows without a label too, set use_unlabelled and give a family as the model."
    return sentence if 10 * count >= len(labels) else ""


def _texts_in(value: Any, keys: tuple[str, ...], key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _texts_in(inner, keys, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts_in(inner, keys, key)
    elif isinstance(value, str) and key in keys:
        yield value
