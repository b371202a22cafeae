"""Classifying the rows of a file."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError
from cutwise.contract.frames import Frame
from cutwise.contract.models import Notice
from cutwise.contract.reading import read
from cutwise.decision.predict.actions import NO_ACTION
from cutwise.decision.predict.batch import Batch
from cutwise.decision.predict.censored import undecided_notice
from cutwise.decision.predict.classifier import Classifier
from cutwise.networks.serving.classifier import NetworkClassifier
from cutwise.tables.forms import ClassifyForm, RecordedClassifyForm, StoredClassifyForm
from cutwise.tables.ids import read_ids
from cutwise.tables.network_cases import classify_rows
from cutwise.tables.picking import features_for, in_terms_of, other_columns, read_picked
from cutwise.tables.read import read_table
from cutwise.tables.table import ROW, Table
from cutwise.tables.text_features import feature_values
from cutwise.tables.writers.extended import ExtendedTable

_ROWS_NAMED = 10


class Classified(NamedTuple):
    table: ExtendedTable
    action_counts: dict[str | None, int]
    outliers: int
    batch: Batch
    actions: pl.Series
    ids: list[str] | None


def classify_file(path: Path, fields: ClassifyForm | Mapping[str, Any]) -> ExtendedTable:
    form = read(ClassifyForm, fields)
    return classify_file_with(form.decider(), path, form).table


def classify_file_with(
    classifier: Classifier | NetworkClassifier, path: Path, form: StoredClassifyForm, version: int | None = None
) -> Classified:
    """The file's table with each row's action, posteriors, outlier flag and, if given, the rule's version."""
    id_column = form.id if isinstance(form, RecordedClassifyForm) else None
    if isinstance(classifier, NetworkClassifier):
        return _with_network(classifier, path, form, version, id_column)
    table, picked = read_picked(path, form, features_for(form.features, classifier.problem.features), whole=True)
    fields: dict[str, Any] = form.request_fields(Batch) | other_columns(table, picked)
    fields["observations"], infinite, numeric = feature_values(table, picked["features"], classifier.coding)
    if form.stake and (is_missing := np.isnan(fields["stakes"])).any():
        place = table.place(picked["stake"][0], int(is_missing.argmax()))
        raise InputError(f"{place} has no stake. Enter one.", "stake")
    with in_terms_of(table, picked):
        codes, posteriors, outliers = classifier.decide(batch := read(Batch, fields))
    outliers = sorted({*outliers, *infinite.tolist()})
    actions = [None, *classifier.solution.actions]
    codes = codes - NO_ACTION
    added = [pl.Series("action", actions, dtype=pl.String).gather(codes)]
    if posteriors is not None:
        named = zip(classifier.solution.classes, posteriors, strict=True)
        added += [pl.Series(f"posterior_{name}", own, nan_to_null=True) for name, own in named]
    added += _last_columns(len(codes), outliers, version)
    counts = {action: count for action, count in zip(actions, np.bincount(codes).tolist(), strict=False) if count}
    warnings = [*table.warnings, *_notices(classifier, batch, table, added[0])]
    extended = ExtendedTable(path, table, added, numeric, form.format, warnings)
    ids = read_ids(path, table, id_column) if id_column else None
    return Classified(extended, counts, len(outliers), batch, added[0], ids)


def _notices(classifier: Classifier, batch: Batch, table: Table, actions: pl.Series) -> Iterator[Notice]:
    causes, sent = ["a reading is missing or unusable"], batch.observations
    causes += ["a category or grade is unknown"] * bool(classifier.coding.names)
    causes += ["the segment is missing or unknown"] * bool(classifier.segments)
    is_censored = any(isinstance(each, Censored) for each in (sent.values() if isinstance(sent, Frame) else [sent]))
    if is_censored and isinstance(readings := classifier.coding.read(sent).values, Censored):
        yield undecided_notice(readings, undecided := classifier.undecided(readings, batch.segments))
        causes += ["a reading is censored with a cutoff inside its stretch"] * bool(undecided.any())
    yield from _without_action(
        table, actions, ", or ".join(causes), " The problem's fallback_action would give them one."
    )


def _with_network(
    classifier: NetworkClassifier, path: Path, form: StoredClassifyForm, version: int | None, id_column: str | None
) -> Classified:
    table = read_table(path, form, [id_column] if id_column else [])
    batch, answer, readings = classify_rows(classifier, table, form)
    actions = pl.Series("action", list(answer.actions), dtype=pl.String)
    decisions = pl.Series("next_decision", answer.decisions, dtype=pl.String)
    added = [decisions, actions, *_last_columns(len(actions), answer.outliers, version)]
    cause = "something that their decision needs is missing, they cannot occur, or no decision is left"
    warnings = [*table.warnings, *_without_action(table, actions, cause)]
    extended = ExtendedTable(path, table, added, readings, form.format, warnings)
    ids = read_ids(path, table, id_column) if id_column else None
    return Classified(extended, Counter(answer.actions), len(answer.outliers), batch, actions, ids)


def _last_columns(rows: int, outliers: list[int], version: int | None) -> list[pl.Series]:
    is_outlier = np.zeros(rows, dtype=np.bool_)
    is_outlier[outliers] = True
    versions = [] if version is None else [pl.Series("version", np.full(rows, version, dtype=np.int32))]
    return [pl.Series("outlier", is_outlier), *versions]


def _without_action(table: Table, actions: pl.Series, cause: str, remedy: str = "") -> list[Notice]:
    if not actions.has_nulls():
        return []
    rows = table.frame[ROW].filter(actions.is_null())
    named = ", ".join(map(str, rows.head(_ROWS_NAMED))) + " and more" * (len(rows) > _ROWS_NAMED)
    detail = (
        f"{len(rows):,} of {len(actions):,} rows got no action, since {cause}: "
        f"row{'s' * (len(rows) > 1)} {named}.{remedy}"
    )
    return [Notice(code="rows_without_action", detail=detail)]
