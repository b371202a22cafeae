"""`cutwise export`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from cutwise.cli.command import Argument, operation_command

if TYPE_CHECKING:
    from cutwise.views.sql.export import Export


@operation_command(
    "export",
    Argument("--dialect", help="duckdb (the default), postgres, sqlite, spark, bigquery or snowflake"),
    Argument(
        "--features",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="the column of each feature, in the problem's order (default: the features' names)",
    ),
    Argument("--stake", metavar="COLUMN", help="for a rule with stakes: their column (default: stake)"),
    Argument("--segment", metavar="COLUMN", help="with segments: the column that names them (default: segment)"),
    reads="the problem, or the whole request",
)
def export(answer: "Export") -> Iterator[str]:
    """Write a problem's rule as one SQL expression."""
    if sys.stdout.isatty():
        yield answer.expression
    else:
        # A file or a pipe gets the names exactly, whatever the locale's encoding.
        sys.stdout.buffer.write(f"{answer.expression}\n".encode())
