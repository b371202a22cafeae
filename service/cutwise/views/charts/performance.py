"""The realised cost in each period, against the promise."""

from datetime import date, timedelta

from cutwise.fitting.performance.answer import Performance, Period, PeriodLength
from cutwise.views.charts.figure import GREY, INK, Figure, Json, Spec, colour, written

_REALISED, _PROMISED = "Realised, with its 95% interval", "Promised"
_VERDICTS = {"keep": "keep it", "move": "move it", "too_few": "too few outcomes to say"}
_TICK_PIXELS = 90


def performance_chart(answer: Performance, name: str, width: int = 720, height: int = 380) -> Spec:
    """A period without a cost has no dot. A dotted line marks the period in which a version first decided."""
    figure, periods = Figure(width, height), answer.periods
    rows = [_row(period, answer.period) for period in periods]
    known = [row for row in rows if row["cost"] is not None]
    figure.axis("y", "Cost per case", zero=True, nice=True)
    # As text: Vega's interpreter, which a page without eval needs, takes a number here for a year.
    starts = [f"{period.start}T00:00:00Z" for period in periods]
    axis = {
        "title": f"{answer.period.capitalize()} of the decision (UTC)",
        "format": "%b %Y" if answer.period == "month" else "%-d %b %Y",
        "values": starts[:: len(starts) * _TICK_PIXELS // figure.width + 1],
    }

    def time(column: str) -> Json:
        return {"field": column, "type": "temporal", "scale": {"type": "utc"}, "axis": axis}

    legend = figure.legend([_REALISED, _PROMISED], [colour(0), INK], symbolType="stroke")
    promised = figure.data("promised", [row | {"series": _PROMISED} for row in rows if row["promise"] is not None])
    figure.layer(promised, "rule", {"strokeWidth": 1.5}, x=time("start"), x2="end", y="promise", color=legend)
    realised = figure.data("realised", [row | {"series": _REALISED} for row in known])
    figure.layer(
        realised, "rule", {"strokeWidth": 2, "opacity": 0.45}, x=time("middle"), y="lower", y2="upper", color=legend
    )
    figure.layer(realised, "circle", {"size": 45, "opacity": 1, "color": colour(0)}, x=time("middle"), y="cost")

    firsts = {
        version: row["start"]
        for row, period in zip(rows[::-1], periods[::-1], strict=True)
        for version in period.versions
    }
    newest = {start: version for version, start in sorted(firsts.items())}
    changes = figure.data("versions", [{"start": start, "text": f"v{version}"} for start, version in newest.items()])
    figure.layer(changes, "rule", {"color": GREY, "strokeDash": [2, 3]}, x=time("start"))
    figure.layer(changes, "text", {"align": "left", "dx": 4, "y": -6}, x=time("start"), text="text")

    figure.notes.append(f"{answer.labelled:,} of {answer.decisions:,} cases have outcomes.")
    if answer.expected_cost is not None and answer.promised_cost is not None:
        figure.notes.append(f"They cost {written(answer.expected_cost)} each, against {written(answer.promised_cost)}.")
    if len(known) < len(rows):
        figure.notes.append(f"A {answer.period} has no dot if an action then has no outcomes.")
    figure.notes.append(f"Advice on version {answer.version}: {_VERDICTS[answer.advice.verdict]}.")
    return figure.spec(f"Realised cost of {name}")


def _row(period: Period, length: PeriodLength) -> Json:
    start, bounds = period.start, period.intervals.expected_cost
    end = start + timedelta(days={"day": 1, "week": 7, "month": 31}[length])
    first, last = _milliseconds(start), _milliseconds(end.replace(day=1) if length == "month" else end)
    return {
        "start": first,
        "middle": (first + last) // 2,
        "end": last,
        "cost": period.expected_cost,
        "lower": bounds.lower if bounds else period.expected_cost,
        "upper": bounds.upper if bounds else period.expected_cost,
        "promise": period.promised_cost,
    }


def _milliseconds(day: date) -> int:
    return (day - date(1970, 1, 1)) // timedelta(milliseconds=1)
