"""Acceptance limits from a file of readings."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cutwise.contract.censored import Censored
from cutwise.contract.reading import read
from cutwise.tables.forms import ToleranceForm
from cutwise.tables.picking import in_terms_of, observations, read_picked, require_rows
from cutwise.trades.tolerance import Tolerance, ToleranceRequest, tolerance


def tolerance_file(
    path: Path, fields: ToleranceForm | Mapping[str, Any], run: Callable[[ToleranceRequest], Tolerance] = tolerance
) -> Tolerance:
    form = read(ToleranceForm, fields)
    table, picked = read_picked(path, form, form.features or [], whole=False)
    require_rows(table)
    readings = observations(table, picked["features"])[0]
    with in_terms_of(table, picked):
        if isinstance(readings, Censored):
            raise readings.refusal("a tolerance", "Give the gauge's own readings, or state the process.", "readings")
        answer = run(read(ToleranceRequest, form.request_fields(ToleranceRequest) | {"readings": readings}))
    assert answer.process_fit is not None
    dropped = answer.process_fit.dropped + table.rows_left_out
    process_fit = answer.process_fit.model_copy(update={"dropped": dropped})
    return answer.model_copy(update={"process_fit": process_fit, "warnings": [*table.warnings, *answer.warnings]})
