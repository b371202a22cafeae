"""Numbers as people write them: decimal points or commas, with or without thousands separators."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from cutwise.contract.censored import Signs
from cutwise.contract.errors import quoted
from cutwise.contract.signs import NOT_TAKEN, SIGN, SIGNS, about_limit
from cutwise.tables.options import DecimalMark

MISSING = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", ".", "?", "<NA>", "\\N"})
# Excel's errors in any language (#DIV/0!, #NAME?, #WERT!, #NV), those of Sheets, and LibreOffice's.
_ERROR = r"#[^\s0-9#][^\s#]+[!?]|#(N/[ABD]|NV|\u041d/\u0414|GETTING_DATA)|Err:[0-9]{3}"
IS_MISSING = f"^({'|'.join(map(re.escape, sorted(MISSING)))}|{_ERROR})$"
PADDING = " \t\r\n\0\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"

_IS_MISSING = re.compile(IS_MISSING)
_OTHER: dict[DecimalMark, DecimalMark] = {".": ",", ",": "."}
_FIRST_LOOK = 1000
_SHORT_COLUMN = 50_000
_GAPS = " '\u2019\u00a0\u2009\u202f"


def _pattern(mark: DecimalMark) -> str:
    group = _OTHER[mark]
    thousands = rf"[1-9][0-9]{{0,2}}(([{group}][0-9]{{3}})+|([{_GAPS}][0-9]{{3}})+)"
    lakhs = rf"[1-9][0-9]?([{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    return rf"^[+\-\u2212]?(([0-9]+|{thousands}|{lakhs})([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+\-]?[0-9]+)?$"


NUMBER: dict[DecimalMark, str] = {mark: _pattern(mark) for mark in _OTHER}
_EITHER_WAY = r"^[+\-\u2212]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_INFINITE = r"(?i)^[+\-\u2212]?(inf|infinity|∞)$"
_CENSORED = rf"^[{PADDING}]*({SIGN})[{PADDING}]*([+\-\u2212]?[.,]?[0-9][0-9.,{_GAPS}]*([eE][+\-]?[0-9]+)?)[{PADDING}]*$"
_HUNDREDS = r"^[+\-\u2212]?[1-9][0-9]{2}$"


class UnreadableCellError(Exception):
    """A cell that is not a number, or could be two."""

    def __init__(self, position: int, reason: str, *, needs_decimal: bool = False) -> None:
        super().__init__(reason)
        self.position, self.reason, self.needs_decimal = position, reason, needs_decimal


@dataclass(frozen=True)
class DecimalHints:
    """What is known of a file's decimal mark from outside one column."""

    stated: DecimalMark | None
    separator: str | None
    elsewhere: Callable[[], DecimalMark | None]
    among_numbers: bool
    """The column's other cells hold numbers, so the spreadsheet did not take these for any."""


def parse_numbers(cells: pl.Series, hints: DecimalHints) -> tuple[pl.Series, DecimalMark | None]:
    """Text cells as doubles, null or NaN where missing, and the column's one decimal mark if it made a difference."""
    mark = hints.stated or proven_mark(without_missing(cells.head(_FIRST_LOOK)))
    if mark is None and cells.str.contains_any(list(_OTHER)).any():
        present = without_missing(cells)
        mark = proven_mark(present) or _likely_mark(present, hints)
    # Most cells are plain once their mark is a point. The rest, with padding, groups or faults, take longer.
    plain = pl.first().str.replace_many({",": ".", ".": ","}) if mark == "," else pl.first()
    numbers = on_all_cores(cells, plain.cast(pl.Float64, strict=False))
    rest = (numbers.is_null() & cells.is_not_null()).arg_true()
    if len(rest):
        numbers = numbers.scatter(rest, _read_with(without_missing(cells.gather(rest)), rest, mark or "."))
    return numbers, mark


def without_signs(cells: pl.Series) -> tuple[pl.Series, Signs] | None:
    """The cells with each censored reading, such as <0.05, as its limit; and their signs. None if there is none."""
    rows = on_all_cores(cells, pl.first().str.contains(_CENSORED)).arg_true()
    if not len(rows):
        return None
    parts, signs = cells.gather(rows).str.extract_groups(_CENSORED).struct, np.zeros(len(cells), dtype=np.int8)
    signs[rows.to_numpy()] = parts[0].replace_strict(SIGNS).to_numpy()
    return cells.clone().scatter(rows, parts[1]), signs


def on_all_cores(cells: pl.Series, change: pl.Expr) -> pl.Series:
    """A column's own methods use only one. For a short column, waking the others takes longer than the work."""
    query = cells.to_frame().lazy().select(change)
    return query.collect(engine="streaming" if len(cells) > _SHORT_COLUMN else "in-memory").to_series()


def is_missing(cell: str) -> bool:
    return bool(_IS_MISSING.match(cell))


def without_missing(cells: pl.Series) -> pl.Series:
    """Cells without their padding, null where they stand for a missing number."""
    cell = pl.first().str.strip_chars(PADDING)
    is_missing = cell.str.contains(f"(?i){IS_MISSING}")
    return cells.to_frame().select(pl.when(~is_missing).then(cell)).to_series()


def proven_mark(cells: pl.Series) -> DecimalMark | None:
    """The mark of the first cell that is a number with one decimal mark and not with the other."""
    with_point, with_comma = (cells.str.contains(NUMBER[mark]) for mark in _OTHER)
    position = first_true(with_point != with_comma)
    return None if position is None else "." if with_point[position] else ","


def first_true(mask: pl.Series) -> int | None:
    return mask.arg_max() if mask.any() else None


def _likely_mark(cells: pl.Series, hints: DecimalHints) -> DecimalMark | None:
    """The mark of a column in which every cell that has one, such as 1,234, can be read both ways."""
    position = first_true(cells.str.contains(_EITHER_WAY))
    if position is None:
        return None
    text = cells[position]
    seen: DecimalMark = "," if "," in text else "."
    usual: DecimalMark = "," if hints.separator == ";" else "."
    # Whole numbers below a thousand, beside them, are what a column of thousands would hold.
    has_hundreds = hints.among_numbers or cells.str.contains(_HUNDREDS).any()
    if not cells.str.contains(_OTHER[seen], literal=True).any():
        elsewhere = hints.elsewhere()
        if elsewhere == seen and not (has_hundreds and seen != usual):
            return seen
        if seen == usual and elsewhere is None and (hints.separator == "," or not has_hundreds):
            return seen
        if seen != usual and (elsewhere == usual or (hints.separator == "," and has_hundreds and elsewhere is None)):
            return usual
    small, large = text.replace(",", "."), text.replace(seen, "")
    raise UnreadableCellError(
        position,
        f"could be {small} or {large}, and the file does not show whether {quoted(seen)} marks decimals or thousands. "
        f"Set decimal to {quoted(seen)} for {small}, or to {quoted(_OTHER[seen])} for {large}.",
        needs_decimal=True,
    )


def _read_with(cells: pl.Series, positions: pl.Series, mark: DecimalMark) -> pl.Series:
    at = first_true(~cells.str.contains(f"{NUMBER[mark]}|{_INFINITE}"))
    if at is None:
        spellings = dict.fromkeys(_GAPS + _OTHER[mark], "") | {mark: ".", "\u2212": "-", "∞": "inf"}
        return cells.str.replace_many(spellings).cast(pl.Float64)
    if cells.slice(at, 1).str.contains(NUMBER[_OTHER[mark]]).any():
        reason = f"is not a number with the column's decimal mark, {quoted(mark)}. Use one mark in the whole column."
    elif cells.slice(at, 1).str.contains(_CENSORED).any():
        reason = NOT_TAKEN
    else:
        reason = about_limit(cells[at]) or "is not a number. Write a plain number, or leave the cell empty."
    raise UnreadableCellError(positions[at], reason)
