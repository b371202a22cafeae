"""The report operation: run another operation, and write its answer up."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cutwise.contract.errors import InputError, quoted
from cutwise.contract.reading import read
from cutwise.decision.solve import solve
from cutwise.fitting.answer import Fit
from cutwise.fitting.comparison.compare import compare
from cutwise.fitting.comparison.request import CompareRequest
from cutwise.fitting.fit import fit
from cutwise.fitting.request import FitRequest
from cutwise.network_files.endings import NETWORK_ENDINGS
from cutwise.network_files.read import NetworkFile, read_network
from cutwise.networks.solve import solve_network
from cutwise.tables.forms import FitForm
from cutwise.tables.sieves.form import SieveForm
from cutwise.trades.separation.analyse import separation
from cutwise.trades.tolerance import tolerance
from cutwise.views.charts.pictures import renderer
from cutwise.views.report import contents
from cutwise.views.report.kinds import ReportKind
from cutwise.views.report.page import Contents, Report, render
from cutwise.views.report.request import REQUESTS, ReportForm, ReportRequest, fit_or_compare

_COLUMNS = {"label": "the true classes", "cluster": "the clusters", "segment": "the segments"}
# How to run it, and how to write its request and answer up.
_Operation = tuple[Callable[[Any], Any], Callable[[Any, Any], Contents]]
_OPERATIONS: dict[ReportKind, _Operation] = {
    "solve": (solve, contents.of_problem),
    "fit": (fit, contents.of_fit),
    "compare": (compare, contents.of_comparison),
    "tolerance": (tolerance, contents.of_tolerance),
    "separation": (separation, lambda _, answer: contents.of_separation(answer)),
    "network": (solve_network, contents.of_network),
}


def report(request: ReportRequest) -> Report:
    """One self-contained HTML page about a fit, a comparison, a problem, a tolerance, a trial or a network."""
    renderer()
    kind = request.operation()
    run, write_up = _operation(kind, is_stated=bool(request.kind))
    subject = read(REQUESTS[kind], request.fields)
    return render(write_up(subject, run(subject)), request.title)


def report_file(path: Path, name: str, fields: ReportForm | Mapping[str, Any]) -> Report:
    """The same for a table of rows or readings, a sieve table or a network's file, which its user calls `name`."""
    renderer()
    form = read(ReportForm, fields)
    columns = (f"{words} in {quoted(column)}" for field, words in _COLUMNS.items() if (column := getattr(form, field)))
    source = ", with ".join(filter(None, [name, " and ".join(columns)]))
    return render(_of_file(path, form.kind or _kind_of_file(name, form), form), form.title, source)


def _operation(kind: ReportKind, *, is_stated: bool) -> _Operation:
    return (fit, _of_fit_and_markers) if kind == "fit" and not is_stated else _OPERATIONS[kind]


def _of_fit_and_markers(request: FitRequest, answer: Fit) -> Contents:
    """A request with several features may be a comparison's too. Since nothing says which is meant, both are given."""
    compared = None
    if len(request.feature_names or ()) > 1:
        with suppress(InputError):
            markers = read(CompareRequest, {name: getattr(request, name) for name in request.model_fields_set})
            compared = markers, compare(markers)
    return contents.of_fit(request, answer, compared)


def _kind_of_file(name: str, form: ReportForm) -> ReportKind:
    if name.lower().endswith(NETWORK_ENDINGS):
        return "network"
    if form.specification or form.noise_sd:
        return "tolerance"
    has_rows = form.fields.keys() & (FitForm.model_fields.keys() - SieveForm.model_fields.keys())
    return fit_or_compare(form.fields) if has_rows else "separation"


def _of_file(path: Path, kind: ReportKind, form: ReportForm) -> Contents:
    from cutwise.tables import labelled
    from cutwise.tables.sieves.analyse import separation_file
    from cutwise.tables.tolerance import tolerance_file

    run, write_up = _operation(kind, is_stated=bool(form.kind))
    requests: list[Any] = []

    def keeping_the_request(request: Any) -> Any:
        requests.append(request)
        return run(request)

    if kind in ("fit", "compare"):
        answer = (labelled.fit_file if kind == "fit" else labelled.compare_file)(path, form.fields, keeping_the_request)
        return write_up(requests[-1], answer)
    if kind == "tolerance":
        limits = tolerance_file(path, form.fields, keeping_the_request)
        return contents.of_tolerance(requests[-1], limits, *form.features or ())
    if kind == "network":
        imported = read_network(read(NetworkFile, form.fields | {"file": path}))
        solution = solve_network(imported.network)
        warnings = [*imported.warnings, *solution.warnings]
        return write_up(imported.network, solution.model_copy(update={"warnings": warnings}))
    if kind != "separation":
        raise InputError(f"A report on {quoted(kind)} takes its request as JSON, and no table. Send that.", "kind")
    try:
        return contents.of_separation(separation_file(path, form.fields))
    except InputError as error:
        if not (form.kind or form.fields.keys() & SieveForm.model_fields.keys() - FitForm.model_fields.keys()):
            detail = (
                "With no label, the file was read as a sieve table. To fit a rule, name the column of true classes."
            )
            error.faults += InputError(detail, "label").faults
        raise
