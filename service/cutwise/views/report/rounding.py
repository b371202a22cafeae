"""Numbers as a journal prints them. Cutoffs and weights come written already, since rounding would change the rule."""

import math

from cutwise.views.text.blocks import Brief, Interval, Numeral, Percent, PValue

_DIGITS, _MOST_DIGITS = 3, 12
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
        case Interval(bounds, of) if bounds:
            ends = bounds.lower, bounds.upper
            digits = _DIGITS if of is Percent else _digits_to_show_width(*ends)
            words = (
                "no bound" if end is None else _percent(end) if of is Percent else _number(end, digits) for end in ends
            )
            return Numeral(" to ".join(words))
        case Numeral("inf" | "-inf"):
            return Numeral(value.replace("inf", "\N{INFINITY}").replace("-", _MINUS))
        case bool():
            return "yes" if value else "no"
        case int():
            return Numeral(f"{value:,}".replace("-", _MINUS))
        case float() if not math.isnan(value):
            return Numeral(_number(value))
        case None | float() | Percent() | PValue() | Interval():
            return _NONE
    return value if isinstance(value, str) else str(value)


def _number(value: float, digits: int = _DIGITS) -> str:
    """So many significant digits, zeros included, and every digit before the point."""
    if value == 0 or math.isinf(value):
        return f"{value + 0.0:g}".replace("-", _MINUS)
    scientific = f"{value:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    text = f"{value:,.{max(digits - 1 - power, 0)}f}" if -6 < power < 12 else scientific
    return text.replace("-", _MINUS)


def _percent(share: float) -> str:
    """One decimal, or more where that would make a small share nothing or a large one all."""
    rest = 100 * min(abs(share), abs(1 - share))
    if share == 0 or rest < 1e-12 < share:
        return f"{100 * share + 0.0:.0f}%"
    if rest < 1e-4:
        return "< 0.0001%" if share < 0.5 else "> 99.9999%"
    return f"{100 * share:.{1 if rest >= 1 else 1 - math.floor(math.log10(rest))}f}%".replace("-", _MINUS)


def _digits_to_show_width(lower: float | None, upper: float | None) -> int:
    if lower is None or upper is None or lower >= upper:
        return _DIGITS
    size, width = (math.floor(math.log10(each)) for each in (max(abs(lower), abs(upper)), upper - lower))
    return min(max(_DIGITS, size - width + 2), _MOST_DIGITS)
