"""Which of the first rows of a sheet or text file is the header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from cutwise.tables.names import NameMatcher
from cutwise.tables.numbers import is_missing

Row = Sequence[str]
Rows = Sequence[Row]

# Loose on purpose: "<0.5", "<LOD", "12 mm" and a date are data, whether or not they can be read as numbers.
_FIGURE = re.compile(
    r"(?!1/[^\W\d]|10\^\d+/|[(\[].*/)"  # but 1/s, 10^9/L and (0/1) are units
    r"\W{0,3}\d[\d\W]*+(?:[eE][+-]?\d+)?\s?\w{0,2}|[<>≤≥]\s?\w+|[+-]?inf(inity)?",
    re.IGNORECASE,
)
_COLUMNS_LOOKED_AT = 200


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def mostly_figures(column: Sequence[str]) -> bool:
    cells = [cell for cell in column if not is_missing(cell)]
    return 2 * sum(map(is_figure, cells)) > len(cells)


def find_header(rows: Rows, wanted: Sequence[str], stated: int | None) -> int:
    """The header's row, from 1: the stated one, the first with the wanted names, or the one that looks the part.

    0 if there is none.
    """
    if stated is not None:
        return stated
    by_look = _by_look([[cell.strip() for cell in row[:_COLUMNS_LOOKED_AT]] for row in rows])
    candidates = [by_look, *range(1, len(rows) + 1)] if wanted else []
    return next((row for row in candidates if row and count_named(rows[row - 1], wanted) == len(wanted)), by_look)


def count_named(row: Row, wanted: Sequence[str]) -> int:
    if all(name in row for name in wanted):  # spares a wide row the loose matching
        return len(wanted)
    matcher = NameMatcher("column", row)
    return sum(any(row[at].strip() for at in matcher.matches(name)) for name in wanted)


def usual_length(rows: Rows) -> int:
    """The commonest number of cells in the lower half of the rows, which is clear of titles."""
    lengths = [len(row) for row in rows if any(row)]
    return max(
        Counter(lengths[len(lengths) // 2 :] if len(lengths) > 20 else lengths).items(),
        key=lambda each: each[::-1],
        default=(0, 0),
    )[0]


def figure_columns(rows: Rows) -> list[int]:
    """Judged by the lower half of the rows with a figure, so that neither titles nor notes have a say."""
    data = [cells for row in rows if any(map(is_figure, cells := [cell.strip() for cell in row[:_COLUMNS_LOOKED_AT]]))]
    return [at for at, cells in enumerate(zip_longest(*data[len(data) // 2 :], fillvalue="")) if mostly_figures(cells)]


def _are_evenly_spaced(row: Row) -> bool:
    """As figures that name columns are: years, wavelengths, or the 0, 1, 2 of pandas."""
    numbers = [int(cell) for cell in row if re.fullmatch("[0-9]{1,9}", cell)]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    is_even = numbers == [0, 1, 2] or (len(numbers) > 3 and len(steps) == 1 and min(steps) > 0)
    return is_even and len(numbers) == sum(map(is_figure, row))


def _by_look(rows: Rows) -> int:
    """Words above the columns of figures. Titles, export details and group names fill fewer cells or stand apart."""
    filled = [sum(map(bool, row)) for row in rows]
    used = [index for index, count in enumerate(filled) if count]
    if not used:
        return 0
    figures, length = figure_columns(rows), usual_length(rows)
    if not figures:
        return 1 + max(used, key=filled.__getitem__)
    if _are_evenly_spaced(rows[used[0]]) and not any(_are_evenly_spaced(rows[index]) for index in used[1:10]):
        return 1 + used[0]
    uses = Counter(cell for row in rows for cell in enumerate(row))
    width = Counter(filled[index] for index in used[len(used) // 2 :]).most_common(1)[0][0]

    def lead_of_words(index: int) -> int:
        """By how many the words outnumber the figures, where figures belong. A short header lacks its first cell."""
        row = ["", *rows[index]] if len(rows[index]) == length - 1 > 1 and index < used[-1] else rows[index]
        cells = [row[at] for at in figures if at < len(row) and not is_missing(row[at])]
        return len(cells) - 2 * sum(map(is_figure, cells))

    def score(index: int) -> tuple[bool, int, int, bool]:
        row = rows[index]
        is_comment = row[0].startswith("#") and (length == 1 or len(row) - (row[0] == "#") > length)
        novel = sum(bool(cell) and uses[at, cell] == 1 for at, cell in enumerate(row))
        return not is_comment, filled[index], novel, index > 0 and not filled[index - 1]

    # A lone figure among the export details does not start the data; two rows of them in a row do.
    is_data = [lead_of_words(index) < 0 and 2 * filled[index] > width for index in range(len(rows))] + [False]
    worded = [index for index in used if lead_of_words(index) > 0 and 2 * filled[index] >= width]
    start = next((index for index in used if is_data[index] and is_data[index + 1]), len(rows))
    return 1 + max((index for index in worded if index < start), key=score, default=-1)
