"""The endpoints that take a table as an upload. Only the workers that read one import polars."""

import json
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from cutwise.api.openapi import one_of_media
from cutwise.api.reply import Reply, attachment
from cutwise.api.routing import api_router
from cutwise.api.workers.forms import Upload
from cutwise.contract.models import Notice
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison.answer import Comparison
from cutwise.fitting.drift.detect import Drift
from cutwise.fitting.evaluation.validation import Validation
from cutwise.tables.forms import ClassifyForm, CompareForm, DriftForm, FitForm, ToleranceForm, ValidateForm
from cutwise.tables.overview import Overview, OverviewForm
from cutwise.trades.tolerance import Tolerance

if TYPE_CHECKING:
    from cutwise.tables.classified import Classified

TABLE = one_of_media(
    "text/csv",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    *(f"application/vnd.apache.{kind}" for kind in ("parquet", "arrow.file", "arrow.stream")),
)
# A proxy may allow as little as 4 KiB for all of a response's headers.
_WARNINGS_BYTES = 2500

router = api_router("Files")


@router.post("/columns/file", summary="List a file's columns")
def columns_file(form: OverviewForm, upload: Upload) -> Overview:
    """List a file's sheets and columns, with a few values of each, so that a person can pick among them."""
    from cutwise.tables.columns import describe_file

    return describe_file(upload.path, form)


@router.post("/fit/file", summary="Fit a rule to a file")
def fit_file(form: FitForm, upload: Upload) -> Fit:
    """Fit a problem to a file's labelled rows and solve it, as `/v1/fit` does."""
    from cutwise.tables import labelled

    return labelled.fit_file(upload.path, form)


@router.post("/compare/file", summary="Compare a file's markers")
def compare_file(form: CompareForm, upload: Upload) -> Comparison:
    """Compare several of a file's columns on the same unseen rows, as `/v1/compare` does."""
    from cutwise.tables import labelled

    return labelled.compare_file(upload.path, form)


@router.post("/validate/file", summary="Test a rule on a file")
def validate_file(form: ValidateForm, upload: Upload) -> Validation:
    """Count a rule's errors on a file's labelled rows, with exact intervals."""
    from cutwise.tables import labelled

    return labelled.validate_file(upload.path, form)


@router.post("/drift/file", summary="Estimate today's priors from a file")
def drift_file(form: DriftForm, upload: Upload) -> Drift:
    """Estimate today's priors from a file of unlabelled observations, and price keeping the old rule."""
    from cutwise.tables import labelled

    return labelled.drift_file(upload.path, form)


@router.post("/tolerance/file", summary="Find acceptance limits from a file")
def tolerance_file(form: ToleranceForm, upload: Upload) -> Tolerance:
    """Fit the process to a file's readings and find the acceptance limits, as `/v1/tolerance` does."""
    from cutwise.tables import tolerance

    return tolerance.tolerance_file(upload.path, form)


@router.post("/classify/file", summary="Classify a file", **TABLE)
def classify_file(form: ClassifyForm, upload: Upload) -> Reply:
    """Give the table back with the columns `action`, `posterior_<class>` and `outlier`.

    Parquet and Arrow keep their format. Text and workbooks come back as CSV, or as a workbook with `format=xlsx`.
    The header `Cutwise-Warnings` has the warnings as a JSON list, and `Cutwise-Rows-Without-Action` that count.
    """
    from cutwise.tables.classified import classify_file_with

    return as_download(classify_file_with(form.decider(), upload.path, form), upload)


def as_download(classified: "Classified", upload: Upload) -> Reply:
    table, without_action = classified.table, classified.action_counts.get(None, 0)
    name = f"{PureWindowsPath(upload.name).stem[:100] or 'table'}-classified{table.suffix}"
    answer = upload.path.with_name("classified")
    with answer.open("wb") as file:
        table.write(file)
    notes = {"cutwise-warnings": _as_header(table.warnings), "cutwise-rows-without-action": str(without_action)}
    return Reply(answer, table.media_type, headers=attachment(name) | notes)


def _as_header(warnings: Sequence[Notice], longest: int = _WARNINGS_BYTES) -> str:
    """JSON in ASCII, with the details cut short as far as they must be."""
    cut = [{"code": w.code, "detail": w.detail[:longest] + "..." * (len(w.detail) > longest)} for w in warnings]
    text = json.dumps(cut)
    return text if len(text) <= _WARNINGS_BYTES or not longest else _as_header(warnings, longest // 2)
