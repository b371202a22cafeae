"""Writing a rule as SQL, and running it where the rows are."""

from collections.abc import Iterator

import duckdb
import numpy as np

import cutwise
from benchmarks.harness import Row, best
from cutwise.decision.problem import THREE_EVENTS

ROWS = 5_000_000


def measure() -> Iterator[Row]:
    cuts = np.linspace(-5, 15, 5000).tolist()
    actions = [f"e{1 + position % 3}" for position in range(len(cuts) + 1)]
    long_rule = THREE_EVENTS | {"criterion": {"type": "fixed", "thresholds": cuts, "actions": actions}}
    with duckdb.connect() as database:
        database.execute(f"CREATE TABLE parts AS SELECT 20 * random() - 5 AS x FROM range({ROWS})")
        for what, problem in (("4 thresholds", THREE_EVENTS), ("5,000 thresholds", long_rule)):
            yield from rows_for(what, problem, database)


def rows_for(what: str, problem: dict, database: duckdb.DuckDBPyConnection) -> Iterator[Row]:
    (seconds,) = best(lambda: cutwise.export(problem))
    yield Row(f"Solve and export {what}", "Python", seconds)
    query = f"SELECT {cutwise.export(problem).expression} AS action, count(*) FROM parts GROUP BY action"
    (seconds,) = best(lambda: database.execute(query).fetchall(), rounds=3)
    yield Row(f"Run the exported {what} in DuckDB", "Python", ROWS / seconds, unit="rows/s")
