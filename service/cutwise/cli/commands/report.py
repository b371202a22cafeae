"""`cutwise report`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import get_args

import cutwise
from cutwise.cli.command import JSON, NETWORK_FILES, Argument, command
from cutwise.cli.commands import fitting, separation, tolerance
from cutwise.cli.requests import answer_object, names_json, read_problem
from cutwise.cli.terminal import progress
from cutwise.contract.errors import InputError, quoted
from cutwise.views.report.kinds import ReportKind

_OPTIONS = {
    option.names: option
    for option in (*fitting.fit.arguments, *tolerance.GAUGE, *separation.separation.arguments)
    if option.names != ("file",) and option is not JSON
}


@command(
    "report",
    Argument(
        "file",
        metavar="FILE",
        help=f"a .json file with the request (- for standard input), a table, or {NETWORK_FILES}",
    ),
    Argument("-o", "--output", type=Path, help="the HTML file to write; default: standard output"),
    Argument("--kind", choices=get_args(ReportKind), help="default: by the request"),
    Argument("--title", help="the page's heading"),
    *_OPTIONS.values(),
)
def report(given: Namespace) -> None:
    """Write a page to print or attach: the rule, its figures and the method."""
    from cutwise.fitting.progress import watched_by
    from cutwise.views.report.report import report_file

    output: Path | None = vars(given).pop("output")
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is HTML. End {quoted(output.name)} in .html; a browser prints that to PDF.")
    fields = fitting.request_fields(given)
    with progress("Reporting") as step, watched_by(step):
        if names_json(given.file):
            page = answer_object(cutwise.report, read_problem(given.file), None, **fields)
        else:
            page = report_file(Path(given.file), Path(given.file).name, fields)
    if output:
        output.write_text(page, "ascii")
    else:
        sys.stdout.write(page)
