"""Taking back how recorded cases turned out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from cutwise.contract.errors import InputError, unknown, within
from cutwise.contract.fields import Name
from cutwise.contract.labels import Labels, matching
from cutwise.contract.models import Model, Notice, Result, examples
from cutwise.contract.reading import read
from cutwise.store.database import Database
from cutwise.store.decisions import writing
from cutwise.store.decisions.ids import CaseIds, require_storable
from cutwise.store.rules import StoredRule
from cutwise.tables.options import ReadingOptions


class Outcomes(Model):
    """The true classes of recorded cases."""

    model_config = examples({"ids": ["part-4711", "part-4712"], "labels": ["e1", "e3"]})

    ids: CaseIds
    """The ids that the cases were classified with."""
    labels: Labels
    """Each case's class, which replaces any that was sent before. Null changes nothing."""

    @model_validator(mode="after")
    def _one_for_each(self) -> Self:
        if len(self.labels) != len(self.ids):
            raise InputError(
                f"Found {len(self.labels):,} labels. Give one for each of the {len(self.ids):,} ids.", "labels"
            )
        return self


class OutcomesForm(ReadingOptions):
    """Which columns hold the outcomes."""

    model_config = examples({"id": "id", "label": "outcome"})

    id: Name = "id"
    """The column of ids."""
    label: Name = "label"
    """The column of true classes. A row without one changes nothing."""


class OutcomesTaken(Result):
    """What became of the outcomes."""

    matched: int
    """How many ids got a label."""
    unknown: list[str]
    """The ids that have no recorded decision. Their labels are not kept."""
    dropped: int
    """How many rows had no label."""
    warnings: list[Notice]
    """What was noticed in reading a file."""


def take_outcomes(database: Database, rule: StoredRule, outcomes: Outcomes) -> OutcomesTaken:
    """Label the cases of any of the classifier's versions. The labels are checked against this one's classes."""
    with within("labels"):
        labels = _as_classes(outcomes.labels, rule.classes)
    return _store(database, rule, outcomes.ids, labels, [])


def take_outcomes_file(
    database: Database, rule: StoredRule, path: Path, fields: OutcomesForm | Mapping[str, Any]
) -> OutcomesTaken:
    from cutwise.tables.ids import read_ids
    from cutwise.tables.picking import in_terms_of, require_rows
    from cutwise.tables.read import read_table

    form = read(OutcomesForm, fields)
    table = read_table(path, form, [form.id, form.label], whole=False)
    at_id, at_label = table.columns.position(form.id, "id"), table.columns.position(form.label, "label")
    if at_id == at_label:
        raise InputError("id and label name the same column. Name one each.", "label")
    require_rows(table)
    ids, column = read_ids(path, table, form.id), table.labels(at_label)
    with in_terms_of(table, {"label": [at_label]}), within("labels"):
        labels = _as_classes(column, rule.classes)
    return _store(database, rule, ids, labels, table.warnings)


def _as_classes(labels: Labels, classes: Sequence[str]) -> list[str | None]:
    named = []
    for code, label in enumerate(labels.names):
        if (name := matching(label, classes)) is None:
            raise InputError(unknown("class", label, classes), int(np.argmax(labels.codes == code)))
        named.append(name)
    require_storable(named)
    return Labels(named, labels.codes).to_list()


def _store(
    database: Database, rule: StoredRule, ids: Sequence[str], labels: list[str | None], warnings: list[Notice]
) -> OutcomesTaken:
    latest = {case_id: label for case_id, label in zip(ids, labels, strict=True) if label is not None}
    missed = writing.label(database, rule.record.name, latest)
    return OutcomesTaken(
        matched=len(latest) - len(missed), unknown=missed, dropped=labels.count(None), warnings=warnings
    )
