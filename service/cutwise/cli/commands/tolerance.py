"""`cutwise tolerance`."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cutwise
from cutwise.cli.command import JSON, Argument, command, print_answer
from cutwise.cli.options import (
    CRITERION,
    TABLE_ENDINGS,
    TABLE_OPTIONS,
    TERMS,
    given_fields,
    refuse_table_options,
    with_terms,
)
from cutwise.cli.requests import answer_object, json_value, names_json, read_problem
from cutwise.contract.errors import quoted
from cutwise.views.text.tolerance import describe_tolerance

if TYPE_CHECKING:
    from cutwise.trades.tolerance import Tolerance


def _limit(text: str) -> float | None:
    try:
        return None if text.lower() in ("none", "null") else float(text)
    except ValueError:
        raise ArgumentTypeError(f"{quoted(text)} is no limit. Give a number with a decimal point, or none.") from None


class _StoreRange(Action):
    def __call__(self, parser: ArgumentParser, given: Namespace, ends: Any, option: str | None = None) -> None:
        setattr(given, self.dest, dict(zip(("lower", "upper"), ends, strict=True)))


GAUGE = (
    Argument(
        "--specification",
        nargs=2,
        type=_limit,
        action=_StoreRange,
        metavar=("LOWER", "UPPER"),
        help="the true values that conform; none for a side without a limit",
    ),
    Argument("--noise-sd", type=float, metavar="SD", help="the standard deviation of the gauge's error"),
    Argument("--retest-cost", type=float, metavar="COST", help="what a second reading of a doubtful part costs"),
)


@command(
    "tolerance",
    Argument("file", metavar="FILE", help="a table of readings, a JSON file with the request, or - for standard input"),
    Argument("data", nargs="?", type=Path, metavar="TABLE", help="after a JSON file: the table of readings"),
    Argument(
        *("--feature", "--features"),
        dest="features",
        nargs=1,
        metavar="COLUMN",
        help="with a table: the column of readings",
    ),
    *GAUGE,
    Argument(
        "--costs",
        type=json_value,
        metavar="JSON",
        help='as in {"conforming": {"reject": 6}, "nonconforming": {"accept": 150}} (default: 1 each)',
    ),
    Argument("--model", metavar="FAMILY", help="with readings: the process's family (default: normal)"),
    *(CRITERION, TERMS, JSON, *TABLE_OPTIONS),
)
def tolerance(given: Namespace) -> None:
    """Find acceptance limits (guard bands) for a noisy gauge."""
    fields = with_terms(given_fields(given, "data"))
    # A request's file may have any name. So may a table's, with --feature to show that it is one.
    is_table = Path(given.file).suffix.lower() in TABLE_ENDINGS or (given.features and not names_json(given.file))
    is_request = given.data or not is_table
    table = given.data if is_request else Path(given.file)

    def on_table(**form: Any) -> "Tolerance":
        from cutwise.tables.tolerance import tolerance_file

        return tolerance_file(table, form)

    if not table:
        refuse_table_options(given, "features")
    request = read_problem(given.file) if is_request else {}
    answer = answer_object(on_table if table else cutwise.tolerance, request, None, **fields)
    print_answer(answer, describe_tolerance, given.json)
