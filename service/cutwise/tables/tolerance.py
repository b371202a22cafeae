"""Acceptance limits from a file of readings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cutwise.contract.censored import Censored
from cutwise.contract.reading import read
from cutwise.tables.forms import ToleranceForm
from cutwise.tables.picking import in_terms_of, observations, pick, require_rows
from cutwise.tables.read import read_table
from cutwise.trades.tolerance import Tolerance, ToleranceRequest, tolerance


def tolerance_file(path: Path, fields: ToleranceForm | Mapping[str, Any]) -> Tolerance:
    form = read(ToleranceForm, fields)
    features = form.features or []
    table = read_table(path, form, features, whole=not features)
    picked = pick(table, features, {})
    require_rows(table)
    readings = observations(table, picked["features"])[0]
    with in_terms_of(table, picked, readings="features"):
        if isinstance(readings, Censored):
            raise readings.refusal("a tolerance", "Give the gauge's own readings, or state the process.", "readings")
        answer = tolerance(read(ToleranceRequest, form.request_fields(ToleranceRequest) | {"readings": readings}))
    assert answer.process_fit is not None
    dropped = answer.process_fit.dropped + (0 if table.left_out is None else table.left_out.height)
    process_fit = answer.process_fit.model_copy(update={"dropped": dropped})
    return answer.model_copy(update={"process_fit": process_fit, "warnings": [*table.warnings, *answer.warnings]})
