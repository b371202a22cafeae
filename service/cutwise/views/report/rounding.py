"""Numbers as a journal prints them. Cutoffs and weights come written already, since rounding would change the rule."""

import math
from collections.abc import Iterator

from cutwise.views.text.blocks import Area, Brief, Interval, Numeral, Percent, PValue

_DIGITS, _MOST_DIGITS = 3, 12
_WIDE = 0.02
_NONE, _MINUS = Numeral("\N{EN DASH}"), "\N{MINUS SIGN}"


def cell(value: object) -> str:
    """A `Numeral` for a number, and plain text for the rest."""
    match value:
        case Percent(share) if share is not None and not math.isnan(share):
            return Numeral(_percent(share))
        case PValue(p) if p is not None:
            return Numeral("< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}")
        case Brief(number):
            return cell(number)
        case Area(area) if area is not None:
            return Numeral(_decimals(area, _DIGITS))
        case Interval(bounds, of) if bounds:
            return Numeral(" to ".join(_ends(bounds.lower, bounds.upper, of)))
        case Numeral("inf" | "-inf"):
            return Numeral(value.replace("inf", "\N{INFINITY}").replace("-", _MINUS))
        case bool():
            return "yes" if value else "no"
        case int():
            return Numeral(f"{value:,}".replace("-", _MINUS))
        case float() if not math.isnan(value):
            return Numeral(_number(value))
        case None | float() | Percent() | Area() | PValue() | Interval():
            return _NONE
    return value if isinstance(value, str) else str(value)


def _ends(lower: float | None, upper: float | None, kind: type | None) -> Iterator[str]:
    """With the digits that it takes to show the interval's width."""
    width = math.inf if lower is None or upper is None or lower >= upper else upper - lower
    places = -math.inf if math.isinf(width) else 1 - math.floor(math.log10(width))
    size = math.floor(math.log10(max(abs(lower or 0), abs(upper or 0)) or 1))
    for end in lower, upper:
        if end is None:
            yield "no bound"
        elif kind is Percent:
            yield _percent(end, 1 if width > _WIDE else 2)
        elif kind is Area:
            yield _decimals(end, int(min(max(_DIGITS, places), _MOST_DIGITS)))
        else:
            yield _number(end, int(min(max(_DIGITS, size + places + 1), _MOST_DIGITS)))


def _decimals(value: float, places: int) -> str:
    return f"{value:z.{places}f}".replace("-", _MINUS)


def _number(value: float, digits: int = _DIGITS) -> str:
    """So many significant digits, zeros included, and every digit before the point."""
    if value == 0 or math.isinf(value):
        return f"{value + 0.0:g}".replace("inf", "\N{INFINITY}").replace("-", _MINUS)
    scientific = f"{value:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    text = f"{value:,.{max(digits - 1 - power, 0)}f}" if -6 < power < 12 else scientific
    return text.replace("-", _MINUS)


def _percent(share: float, digits: int = 2) -> str:
    """One decimal, or so many digits of a small share, or of what a large one lacks."""
    rest = 100 * min(abs(share), abs(1 - share))
    if share == 0 or rest < 1e-12 < share:
        return f"{100 * share + 0.0:.0f}%"
    if rest < 1e-4:
        return "< 0.0001%" if share < 0.5 else "> 99.9999%"
    return f"{100 * share:.{1 if rest >= 1 else digits - 1 - math.floor(math.log10(rest))}f}%".replace("-", _MINUS)
