"""What a classifier's performance is judged on: exact counts of its cases, and the latest of them.

A case is an id's latest decision within the selection, with the id's latest label. Reading millions takes seconds, so
call this in a process of the pool, to which a `Database` can be sent.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson
from sqlalchemy import Connection, text

from cutwise.contract import limits
from cutwise.contract.errors import InputError
from cutwise.contract.reading import read
from cutwise.decision.predict.batch import Batch
from cutwise.decision.predict.classifier import Classifier
from cutwise.fitting.performance.history import Cases, History, Tally
from cutwise.store import queries
from cutwise.store.database import Database
from cutwise.store.decisions.selection import DAY, EPOCH, Selection, time_of
from cutwise.store.records import Record
from cutwise.store.rules import StoredNetwork, opened

_GROUPS = "day, version, segment, action, label"
_MOST_LABELLED, _MOST_RECENT, _MOST_READINGS = 100_000, 10_000, 1_000_000


def read_history(database: Database, selection: Selection) -> History:
    """For advice on the selection's version, or else on the latest."""
    record = queries.get(database, selection.name, selection.version)
    rules = {record.version: (rule := _rule(record))}
    most = min(_MOST_LABELLED, _MOST_READINGS // len(rule.coding.terms or [None]))
    with database.snapshot() as connection:
        tallies = list(read_tallies(connection, selection))
        own = [tally for tally in tallies if tally.version == record.version]
        labelled = read_latest(connection, selection, [tally for tally in own if tally.label is not None], most)
        recent = read_latest(connection, selection, own, min(most, _MOST_RECENT))
    for version in {tally.version for tally in tallies} - {record.version}:
        rules[version] = _rule(queries.get(database, selection.name, version))
    return History(rules, record.version, tallies, _columns(labelled, rule), _columns(recent, rule))


def read_tallies(connection: Connection, selection: Selection) -> Iterator[Tally]:
    for condition in _cases(selection):
        query = f"""
            SELECT {_GROUPS}, count(*), sum(stake), sum(stake * stake) FROM {_indexed(connection)}
            WHERE {condition} GROUP BY {_GROUPS}"""
        for day, *rest in connection.execute(text(query), selection.parameters() | {"day": DAY}):
            yield Tally(time_of(day * DAY).date(), *rest)


def read_latest(connection: Connection, selection: Selection, tallies: Sequence[Tally], most: int) -> list[Any]:
    """The latest cases, oldest first, that one version's tallies count: all of them, or all with a label.

    The table is read backwards from their last day, and no further than it takes to find them.
    """
    if not tallies:
        return []
    days, most = [(tally.day - EPOCH.date()).days for tally in tallies], min(most, sum(each.cases for each in tallies))
    given = {"day": DAY, "own": tallies[0].version, "first": min(days) * DAY, "end": (max(days) + 1) * DAY}
    labelled = " AND label IS NOT NULL" * all(tally.label is not None for tally in tallies)
    query = f"""
        SELECT at, observation, action, label, segment, stake FROM cutwise_decisions AS decision
        WHERE at >= :first AND at < :end AND version = :own{labelled} AND name = :name
        AND ({" OR ".join(f"({condition})" for condition in _cases(selection))}) IS TRUE
        ORDER BY at DESC LIMIT {most}"""
    return list(connection.execute(text(query), selection.parameters() | given).all()[::-1])


def _rule(record: Record) -> Classifier:
    if isinstance(rule := opened(record), StoredNetwork):
        raise InputError(
            f"Version {record.version} of {record.name!r} is a network, whose cases one label does not price. "
            "Download its decisions and outcomes from /decisions, or name a version that is no network with ?version=."
        )
    return rule.classifier


def _cases(selection: Selection) -> Iterator[str]:
    """Conditions on `decision`, of which each case meets one."""
    within = selection.as_sql()
    within += " AND day >= :since / :day" * bool(selection.since) + " AND day <= :until / :day" * bool(selection.until)
    yield f"is_latest = true AND {within}"
    if selection.until or selection.version:
        # An id's latest decision may lie outside the selection.
        later = selection._replace(id="").as_sql().replace(":id", "decision.id") + " AND at > decision.at"
        yield f"is_latest = false AND {within} AND NOT EXISTS (SELECT 1 FROM cutwise_decisions WHERE {later})"


def _indexed(connection: Connection) -> str:
    """SQLite keeps no statistics, and for a stretch of time would read the table and sort it."""
    hint = " INDEXED BY cutwise_decisions_by_tally" * (connection.dialect.name == "sqlite")
    return f"cutwise_decisions AS decision{hint}"


def _columns(rows: list[Any], rule: Classifier) -> Cases:
    at, observations, actions, labels, segments, stakes = zip(*rows, strict=True) if rows else [()] * 6
    with limits.lifted():
        sent = read(Batch, {"observations": orjson.loads(f"[{','.join(observations)}]")}).observations
    return Cases(
        np.array(at, dtype=np.int64).view("datetime64[us]"),
        rule.coding.read(sent).values,
        np.array(actions, dtype=object),
        np.array(labels, dtype=object),
        np.array(segments, dtype=object),
        np.array(stakes, dtype=np.float64),
    )
