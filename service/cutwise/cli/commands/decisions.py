"""A stored classifier's decisions, outcomes and way back, in the database that CUTWISE_DATABASE_URL names."""

import sys
import time
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from cutwise.cli.command import JSON, Argument, command, print_answer
from cutwise.cli.database import migrated_database
from cutwise.cli.options import TABLE_OPTIONS, given_fields
from cutwise.cli.requests import names_json, read_object
from cutwise.cli.terminal import print_table
from cutwise.contract.errors import InputError, listed
from cutwise.views.text.blocks import Block, warning_lines

if TYPE_CHECKING:
    from cutwise.store.decisions.outcomes import OutcomesTaken

_ENDINGS = (".csv", ".parquet", ".xlsx")
_ROWS_SHOWN = 100


def _time(text: str) -> datetime:
    from cutwise.store.decisions.selection import read_time

    try:
        return read_time(text)
    except InputError as error:
        raise ArgumentTypeError(str(error)) from None


def _version(text: str) -> int:
    from cutwise.store.records import LAST_VERSION

    if not text.isdecimal() or not 1 <= int(text) <= LAST_VERSION:
        raise ArgumentTypeError("Expected a version's number, from 1.")
    return int(text)


NAME = Argument("name", metavar="NAME", help="the stored classifier")
SINCE = Argument("--since", type=_time, metavar="TIME", help="only decisions from this date or time on (UTC)")
UNTIL = Argument("--until", type=_time, metavar="TIME", help="only decisions before this date or time (UTC)")
VERSION = Argument("--version", type=_version, metavar="N", help="only this version's decisions")
_ID = Argument("--id", help="only the case with this id")


@command(
    "decisions list",
    NAME,
    _ID,
    SINCE,
    UNTIL,
    VERSION,
    Argument("-o", "--output", type=Path, help="write them all to a .csv, .parquet or .xlsx file"),
    JSON,
)
def list_decisions(given: Namespace) -> None:
    """Show or save what a stored classifier decided for cases with ids."""
    import orjson

    from cutwise.store.decisions.reading import FIELDS, page
    from cutwise.store.decisions.selection import Selection

    selection = Selection(given.name, given.since, given.until, given.version, _case_id(given))
    with migrated_database() as database:
        if output := given.output:
            from cutwise.store.decisions.download import write_decisions

            if output.suffix.lower() not in _ENDINGS or given.json:
                raise InputError(f"End the output's name in one of {listed(_ENDINGS)}, and leave out --json.")
            with TemporaryDirectory(dir=output.parent.resolve(strict=True)) as folder:
                write_decisions(database, selection, written := Path(folder, f"decisions{output.suffix.lower()}"))
                written.replace(output)
            return
        found = orjson.loads(text := page(database, selection, 0, _ROWS_SHOWN))
    if given.json:
        sys.stdout.buffer.write(text + b"\n")
    else:
        rows = [item | {"observation": orjson.dumps(item["observation"]).decode()} for item in found["items"]]
        fields = [field for field in FIELDS if not rows or any(field in row for row in rows)]
        print_table("", fields, ([row.get(field) for field in fields] for row in rows))
    if found["next"]:
        print(f"These are the first {_ROWS_SHOWN}. --output gives them all.", file=sys.stderr)


@command("decisions erase", NAME, _ID, UNTIL)
def erase_decisions(given: Namespace) -> None:
    """Erase one id's decisions, or those before a time, for good."""
    from cutwise.store.decisions import writing
    from cutwise.store.decisions.selection import Selection

    if given.id is None and given.until is None:
        raise InputError("Say what to erase: --id for one case, or --until for the decisions before a time.")
    with migrated_database() as database:
        selection, total = writing.erasable(database, Selection(given.name, until=given.until, id=_case_id(given))), 0
        for erased in iter(partial(writing.erase_some, database, selection), 0):
            total += erased
            time.sleep(writing.ERASING_PAUSE_SECONDS)
        database.scrub()
    print(f"Decisions erased: {total:,}.")


@command(
    "outcomes",
    NAME,
    Argument("file", metavar="FILE", help="a table, or a JSON file with ids and labels; - for JSON on standard input"),
    Argument("--id", metavar="COLUMN", help="with a table: the column of ids (default: id)"),
    Argument("--label", metavar="COLUMN", help="with a table: the column of true classes (default: label)"),
    Argument("--version", type=_version, metavar="N", help="the version whose classes are meant (default: the latest)"),
    *TABLE_OPTIONS,
    JSON,
)
def outcomes(given: Namespace) -> None:
    """Give a stored classifier's recorded cases their true classes."""
    from cutwise.contract.reading import read
    from cutwise.store import queries
    from cutwise.store.decisions.outcomes import Outcomes, take_outcomes, take_outcomes_file
    from cutwise.store.rules import StoredRule

    fields = given_fields(given, "name", "version")
    with migrated_database() as database:
        rule = StoredRule.of(queries.get(database, given.name, given.version))
        if names_json(given.file):
            taken = take_outcomes(database, rule, read(Outcomes, read_object(given.file) | fields))
        else:
            taken = take_outcomes_file(database, rule, Path(given.file), fields)
    print_answer(taken, _taken, given.json)


@command(
    "rollback",
    NAME,
    Argument("version", type=_version, metavar="VERSION", help="the version to go back to"),
    Argument("--comment", help="why"),
)
def rollback(given: Namespace) -> None:
    """Store an earlier version's rule as the next version, without solving it again."""
    from cutwise.store import queries
    from cutwise.store.changes import Rollback
    from cutwise.store.records import Expectation

    wanted = Rollback(version=given.version, comment=given.comment)
    with migrated_database() as database:
        record = queries.roll_back(database, given.name, wanted.version, Expectation(), wanted.comment)
    print(f"Version {record.version} of {record.name} has the rule of version {wanted.version}.")


def _case_id(given: Namespace) -> str | None:
    from cutwise.store.decisions.ids import as_id

    return None if given.id is None else as_id(given.id)


def _taken(taken: "OutcomesTaken") -> Iterator[Block]:
    yield f"Cases labelled: {taken.matched:,}. Rows without a label: {taken.dropped:,}."
    if taken.unknown:
        yield f"Ids with no recorded decision: {len(taken.unknown):,} ({listed(taken.unknown)})."
    yield from warning_lines(taken.warnings)
