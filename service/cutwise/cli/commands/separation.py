"""`cutwise separation`."""

from argparse import Namespace
from pathlib import Path

import cutwise
from cutwise.cli.command import JSON, Argument, command, print_answer
from cutwise.cli.options import TABLE_OPTIONS, given_fields
from cutwise.cli.requests import answer_object, json_value, names_json, read_problem
from cutwise.views.text.blocks import warning_lines
from cutwise.views.text.separation import separation_tables


@command(
    "separation",
    Argument(
        "file", metavar="FILE", help="a sieve table, a .json file with the trial, or - for JSON on standard input"
    ),
    Argument("--overall-efficiency", type=float, metavar="E", help="the share of the feed that leaves as coarse"),
    Argument("--flows", type=json_value, metavar="JSON", help='such as {"feed": 180, "fines": 60}'),
    Argument("--specific-surface", type=json_value, metavar="JSON", help="of feed, fines and coarse"),
    Argument("--basis", choices=["mass", "passing", "retained"], help="what the streams' values are"),
    Argument("--sizes", type=json_value, metavar="JSON", help="the size that stands for each class"),
    Argument("--size", metavar="COLUMN", help="a table's column of sizes"),
    Argument("--size-is", choices=["lower", "upper", "mean"], help="what a size without a sign is to its class"),
    *(
        Argument(f"--{stream}", metavar="COLUMN", help=f"a table's {stream} column")
        for stream in ("feed", "fines", "coarse")
    ),
    *TABLE_OPTIONS,
    JSON,
)
def separation(given: Namespace) -> None:
    """Find a separator's grade-efficiency curve, cut sizes and bypass."""
    fields = given_fields(given)
    if names_json(given.file):
        answer = answer_object(cutwise.separation, read_problem(given.file), None, **fields)
    else:
        from cutwise.tables.sieves.analyse import separation_file

        answer = separation_file(Path(given.file), fields)
    print_answer(answer, lambda answer: [*separation_tables(answer), *warning_lines(answer.warnings)], given.json)
