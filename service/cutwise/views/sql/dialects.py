"""Where SQL dialects differ: names, text, numbers, and giving a name to a value that is used twice."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from cutwise.contract.errors import InputError, quoted
from cutwise.contract.fields import LARGEST_AMOUNT
from cutwise.contract.labels import NameIndex
from cutwise.decision.predict.coding import Coding

DialectName = Literal["duckdb", "postgres", "postgresql", "sqlite", "spark", "bigquery", "snowflake"]
Stage = Callable[[list[str]], Iterable[str]]

LONGEST_EXPRESSION = 4_000_000
# SQLite reads smaller literals inexactly.
_SMALLEST_IN_SQLITE = 1e-280
_EXACT_FACTOR = 2.0**-200


class Writer:
    """Writes the parts of one expression. Each reading is a double, as in classifying: a term of the coding."""

    def __init__(self, dialect: DialectName, columns: Sequence[str], coding: Coding, stake: str | None = None) -> None:
        self._name = "postgres" if dialect == "postgresql" else dialect
        self._least, self._greatest = ("MIN", "MAX") if dialect == "sqlite" else ("LEAST", "GREATEST")
        self._texts: dict[str | None, str] = {}
        self._columns: list[str] = []
        self._unknown: list[str] = []
        self.readings: list[str] = []
        for name, feature in zip(columns, coding.features or columns, strict=True):
            if feature in coding.names:
                self._add_text(name, feature, coding)
            else:
                self._columns.append(self._column(name))
                self.readings.append(self._cast(self._columns[-1]))
        self._stake_column = stake and self._column(stake)
        self.stake = self._stake_column and self._cast(self._stake_column)
        self._alias = "cutwise_"
        while any(name.lower().startswith(self._alias) for name in (*columns, stake or "")):
            self._alias += "_"

    def _add_text(self, column: str, feature: str, coding: Coding) -> None:
        subject, literals = self.matching(column, coding.indexes[feature])
        spellings = list(map(joined, literals))
        self._unknown.append(f"{self._column(column)} IS NULL OR {subject} NOT IN ({joined(spellings)})")
        tests = [f"WHEN {subject} IN ({own}) THEN" for own in spellings]
        if feature in coding.grades:
            ranks = (f"{test} {rank}" for rank, test in enumerate(tests, 1))
            terms = [f"CASE {joined(ranks, ' ')} END"]
        else:
            terms = [f"CASE {tests[position]} 1 ELSE 0 END" for position in coding.indicated(feature)]
        self.readings += map(self._cast, terms)

    def matching(self, column: str, index: NameIndex) -> tuple[str, list[list[str]]]:
        """A column as text and, for each name, the literals that stand for it there, as they do in classifying."""
        from sqlglot import exp

        fold = "LOWER({})" if index.ignores_case else "{}"
        subject = f"TRIM({exp.cast(exp.var(self._column(column)), 'text').sql(self._name)})"
        spellings = (self._spellings(name, index.labels) for name in index.labels)
        return fold.format(subject), [[fold.format(self.text(each)) for each in own] for own in spellings]

    def _spellings(self, name: str, names: Sequence[str]) -> list[str]:
        """What a cast to text makes of a whole number in a column of doubles, and of SQLite's truth values."""
        if name.removeprefix("-").isdecimal():
            return [name, f"{name}.0"]
        if self._name == "sqlite" and {each.lower() for each in names} <= {"true", "false"}:
            return [name, str(int(name.lower() == "true"))]
        return [name]

    def text(self, value: str | None) -> str:
        from sqlglot import exp

        if value not in self._texts:
            literal = exp.null() if value is None else exp.Literal.string(self._writable(value))
            self._texts[value] = literal.sql(self._name)
        return self._texts[value]

    def number(self, value: float) -> str:
        """A literal that the engine reads as exactly this double."""
        shortest = repr(float(value))
        match self._name:
            case "sqlite" if 0 < abs(value) < _SMALLEST_IN_SQLITE:
                return f"({self.number(value / _EXACT_FACTOR)} * {self.number(_EXACT_FACTOR)})"
            case "sqlite":
                # Its parser misses some shortest forms by one step.
                return f"{value:.18g}"
            case "duckdb" | "spark" if "e" not in shortest:
                # Without an exponent it would be a DECIMAL, which is rounded again on its way to a double.
                return f"{shortest}e0"
            case "snowflake":
                # A bare literal would be a fixed-point NUMBER.
                return f"'{shortest}'::DOUBLE"
        return shortest

    def greatest(self, values: Sequence[str]) -> str:
        """Of values that are not NULL."""
        return values[0] if len(values) == 1 else f"{self._greatest}({joined(values)})"

    def clip_readings(self, lows: Iterable[float], highs: Iterable[float]) -> None:
        """From here on, hold each reading within its ends, so that no formula overflows."""
        self.readings = [self.clipped(*each) for each in zip(self.readings, lows, highs, strict=True)]

    def clipped(self, value: str, low: float, high: float) -> str:
        return f"{self._least}({self._greatest}({value}, {self.number(low)}), {self.number(high)})"

    def unusable(self, lower: float, upper: float) -> Iterable[str]:
        """Each column's test for a reading that is missing, unknown or out of range. NaN is in no finite range."""
        for column in self._columns:
            yield self._outside(column, max(lower, -sys.float_info.max), min(upper, sys.float_info.max))
        yield from self._unknown
        if self._stake_column:
            yield self._outside(self._stake_column, 0, LARGEST_AMOUNT)

    def _outside(self, column: str, lower: float, upper: float) -> str:
        # Any SQLite column may hold text, and a cast makes 0 of text that is no number.
        is_text = f" OR {column} <> CAST({column} AS NUMERIC)" if self._name == "sqlite" else ""
        ends = f"{self.number(lower)} AND {self.number(upper)}"
        return f"{column} IS NULL{is_text} OR NOT ({self._cast(column)} BETWEEN {ends})"

    def staged(self, values: Iterable[str], *stages: Stage) -> str:
        """Pass values through stages that each use them many times. The last stage gives one value."""
        if self._name == "snowflake":
            # It evaluates few kinds of correlated subquery, so each use is written out.
            for stage in stages:
                values = stage([f"({value})" for value in bounded(values)])
            return joined(values)
        if self._name == "spark":
            return self._in_lambdas(values, stages)
        # Without this, these two would write each use out themselves.
        fence = " LIMIT 1 OFFSET 0" if self._name in ("postgres", "sqlite") else ""
        source = ""
        for depth, stage in enumerate(stages):
            named = {f"{self._alias}{depth}_{position}": value for position, value in enumerate(bounded(values))}
            selected = joined(f"{value} AS {name}" for name, value in named.items())
            source, values = f" FROM (SELECT {selected}{source}{fence}) AS {self._alias}{depth}", stage(list(named))
        return f"(SELECT {joined(values)}{source})"

    def _in_lambdas(self, values: Iterable[str], stages: Sequence[Stage]) -> str:
        """Spark writes a subquery's values out at each use, but computes a lambda's argument once."""
        if not stages:
            return joined(values)
        name, values = f"{self._alias}{len(stages)}", bounded(values)
        fields = joined(f"{value} AS v{position}" for position, value in enumerate(values))
        results = stages[0]([f"{name}.v{position}" for position in range(len(values))])
        return f"TRANSFORM(ARRAY(STRUCT({fields})), {name} -> {self._in_lambdas(results, stages[1:])})[0]"

    def _column(self, name: str) -> str:
        from sqlglot import exp

        # SQLite takes a misspelt name in double quotes for text, but refuses one in MySQL's backticks.
        quoting = "mysql" if self._name == "sqlite" else self._name
        return exp.to_identifier(self._writable(name), quoted=True).sql(quoting)

    def _cast(self, value: str) -> str:
        from sqlglot import exp

        return exp.cast(exp.var(value), "double").sql(self._name)

    def _writable(self, name: str) -> str:
        # Spark replaces ${...} with its settings and environment, even inside quotes.
        for forbidden in ("\0", "${") if self._name == "spark" else ("\0",):
            if forbidden in name:
                raise InputError(f"{self._name} cannot keep {forbidden!r} as text. Rename {quoted(name)}.", "dialect")
        return name


def joined(parts: Iterable[str], separator: str = ", ") -> str:
    return separator.join(bounded(parts))


def bounded(parts: Iterable[str]) -> list[str]:
    """The parts, or a refusal as soon as they are too long together."""
    kept, length = [], 0
    for part in parts:
        kept.append(part)
        length += len(part)
        if length > LONGEST_EXPRESSION:
            raise InputError(
                f"This rule's SQL would pass {LONGEST_EXPRESSION:,} characters, the limit. "
                "Use fewer features or classes, or a linear model, or classify an exported file."
            )
    return kept
