"""The options that several subcommands share: how a table is read, which columns hold what, and the terms."""

from argparse import Namespace
from typing import Any

from cutwise.cli.command import Argument
from cutwise.cli.requests import json_or_word, json_value, read_object
from cutwise.contract.errors import InputError

TABLE_ENDINGS = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".arrow", ".arrows"}
TABLE_OPTIONS = (
    Argument("--sheet", help="the sheet of a workbook (default: the first visible one that has the columns)"),
    Argument("--separator", choices=[",", ";", "|", "tab", "space"], metavar="MARK", help="one of , ; | tab space"),
    Argument(
        "--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, where 1,234 could be two numbers"
    ),
    Argument("--header-row", type=int, metavar="N", help="the row of column names, counted from 1, or 0 for none"),
    Argument("--encoding", metavar="NAME", help="the code page of a text file, such as cp1251"),
)


FEATURES = Argument(
    *("--feature", "--features"),
    dest="features",
    nargs="+",
    action="extend",
    metavar="COLUMN",
    help="with a table: the column of each measurement",
)
SEGMENT = Argument("--segment", metavar="COLUMN", help="with a table: the column that names each row's segment")
STAKES = (
    Argument("--stake", metavar="COLUMN", help="with a table: the column of amounts at stake"),
    Argument(
        "--costs-per-stake", type=json_value, metavar="JSON", help="the costs per unit of stake, by class and action"
    ),
)
_READING = "sheet", "separator", "decimal", "header_row", "encoding"


def _criterion(text: str) -> Any:
    value = json_or_word(text)
    return {"type": value} if isinstance(value, str) else value


COSTS = Argument("--costs", type=json_value, metavar="JSON", help='by class and action: {"bad": {"good": 20}, ...}')
CRITERION = Argument(
    "--criterion", type=_criterion, metavar="NAME|JSON", help="such as youden (default: expected_utility)"
)
TERMS = Argument("--terms", metavar="FILE", help="a JSON file with any further fields of the request")


def with_terms(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields in the file that `terms` names, with the others laid over them."""
    others = {name: value for name, value in fields.items() if name != "terms"}
    return read_object(fields["terms"]) | others if "terms" in fields else others


def given_fields(given: Namespace, *but: str) -> dict[str, Any]:
    """The options that were given, as a request's fields, but for `file`, `json` and these."""
    return {
        name: value for name, value in vars(given).items() if value is not None and name not in ("file", "json", *but)
    }


def refuse_table_options(given: Namespace, *others: str) -> None:
    """Where no table is named: the options for reading one, and these."""
    for name in (*others, *_READING):
        if getattr(given, name, None) is not None:
            raise InputError(f"--{name.replace('_', '-')} is for a table. Name one, or leave it out.")
