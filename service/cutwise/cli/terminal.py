"""Readable output. Users' names stay text: they are never read as markup or as control sequences."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Area, Block, Brief, Interval, Numeral, Percent, PValue, warning_lines

if TYPE_CHECKING:
    from cutwise.contract.models import Notice

_ROWS_SHOWN = 200
# rich would otherwise cut numbers short to fit the window.
_UNLIMITED_WIDTH = 1_000_000


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def number(value: float | None, digits: int = 6) -> Numeral:
    if value is None or math.isnan(value):
        return Numeral("-")
    return Numeral(f"{value:,}" if isinstance(value, int) else f"{value + 0.0:.{digits}g}")


def _percent(share: float | None) -> Numeral:
    if share is None or math.isnan(share):
        return Numeral("-")
    return Numeral(f"{100 * share:.1e}%" if 0 < share < 1e-6 else f"{100 * share:.4f}%")


def print_line(text: str = "") -> None:
    print(printable(text))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are text, numbers or None. With an empty header, the rows are pairs of a name and a value."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    remaining = iter(rows)
    cells = [[_cell(value) for value in row] for row in islice(remaining, _ROWS_SHOWN)]
    table = Table(box=box.SIMPLE_HEAD, show_header=bool(header), show_edge=False, pad_edge=False)
    for position, name in enumerate(header or ("", "")):
        is_numeric = all(isinstance(row[position], Numeral) for row in cells)
        table.add_column(Text(printable(name)), justify="right" if is_numeric else "left")
    for row in cells:
        table.add_row(*map(Text, row))
    # Left to flush a closed pipe, rich would exit with status 1.
    sys.stdout.flush()
    console = Console(width=_UNLIMITED_WIDTH)
    with console.capture() as captured:
        if title:
            console.print(Text(printable(title), style="bold"))
        console.print(table)
    print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n")
    if next(remaining, None) is not None:
        print(f"Only the first {_ROWS_SHOWN} rows are shown. --json gives them all.")
    print()


def warn(warnings: "Iterable[Notice]") -> None:
    """On standard error, where standard output is a file's content."""
    for line in warning_lines(warnings):
        print(printable(line), file=sys.stderr)


def print_blocks(blocks: Iterable[Block]) -> None:
    follows_text = False
    for block in blocks:
        if isinstance(block, str):
            print_line(block)
        else:
            print(end="\n" * follows_text)
            print_table(*block)
        follows_text = isinstance(block, str)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, if that is a terminal. Call what this yields with the steps done and their total."""
    if not sys.stderr.isatty():
        yield lambda _done, _total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(description)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _cell(value: object) -> str:
    match value:
        case Numeral():
            return value
        case bool():
            return "yes" if value else "no"
        case Percent(share):
            return _percent(share)
        case Brief(figure) | Area(figure) | PValue(figure):
            return number(figure, 3)
        case Interval(bounds, of):
            ends = (bounds.lower, bounds.upper) if bounds else [None]
            return Numeral(" to ".join(_cell(of(end) if of else end) for end in ends))
    return number(value) if value is None or isinstance(value, int | float) else printable(str(value))
