"""`cutwise tolerance`."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cutwise
from cutwise.cli.command import JSON, Argument, command, json_file, print_answer
from cutwise.cli.options import TABLE_OPTIONS, given_fields, refuse_table_options
from cutwise.cli.requests import answer_object, read_problem
from cutwise.views.text.tolerance import describe_tolerance

if TYPE_CHECKING:
    from cutwise.trades.tolerance import Tolerance


@command(
    "tolerance",
    json_file("the process, the specification and the gauge's noise"),
    Argument("data", nargs="?", type=Path, metavar="TABLE", help="a table of readings, in place of the process"),
    Argument(
        "--feature",
        "--features",
        dest="features",
        nargs=1,
        metavar="COLUMN",
        help="with a table: the column of readings",
    ),
    Argument("--model", metavar="FAMILY", help="with readings: the process's family (default: normal)"),
    *(JSON, *TABLE_OPTIONS),
)
def tolerance(given: Namespace) -> None:
    """Find acceptance limits (guard bands) for a noisy gauge."""

    def on_table(**form: Any) -> "Tolerance":
        from cutwise.tables.tolerance import tolerance_file

        return tolerance_file(given.data, form)

    if not given.data:
        refuse_table_options(given, "features")
    run = on_table if given.data else cutwise.tolerance
    print_answer(
        answer_object(run, read_problem(given.file), None, **given_fields(given, "data")),
        describe_tolerance,
        given.json,
    )
