"""`cutwise performance`, on the database that CUTWISE_DATABASE_URL names."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cutwise.cli.command import JSON, Argument, command, print_answer
from cutwise.cli.commands.chart import FORMAT_OF_ENDING
from cutwise.cli.commands.decisions import NAME, SINCE, UNTIL, VERSION
from cutwise.cli.database import migrated_database
from cutwise.contract.errors import InputError, listed
from cutwise.views.text.blocks import Block, Interval, Percent, Table, warning_lines

if TYPE_CHECKING:
    from cutwise.fitting.performance.answer import Figures, Performance

_FIGURES = ("decisions", "labelled", "cost", "95% interval", "promised")


@command(
    "performance",
    NAME,
    SINCE,
    UNTIL,
    VERSION,
    Argument("--period", choices=("day", "week", "month"), help="default: by how long the cases span"),
    Argument("--chart", type=Path, metavar="FILE", help="also draw the cost over time: .svg, .png, .pdf or .json"),
    JSON,
)
def performance(given: Namespace) -> None:
    """Price a stored classifier on its outcomes, and say whether to move it."""
    from cutwise.fitting.performance.assess import performance
    from cutwise.store.decisions.history import read_history
    from cutwise.store.decisions.selection import Selection

    if given.chart and given.chart.suffix.lower() not in FORMAT_OF_ENDING:
        raise InputError(f"End the chart's name in one of {listed(FORMAT_OF_ENDING)}.")
    with migrated_database() as database:
        history = read_history(database, Selection(given.name, given.since, given.until, given.version))
    answer = performance(history, given.period)
    if given.chart:
        from cutwise.views.charts.performance import performance_chart
        from cutwise.views.charts.pictures import as_bytes, in_format

        chart = in_format(performance_chart(answer, given.name), FORMAT_OF_ENDING[given.chart.suffix.lower()])
        given.chart.write_bytes(as_bytes(chart))
    print_answer(answer, _described, given.json)


def _described(answer: "Performance") -> Iterator[Block]:
    from cutwise.decision.wording import cutoffs_of, rule_sentence

    advice = answer.advice
    yield from (f"Advice on version {answer.version}: {advice.verdict}.", advice.detail)
    if advice.problem and advice.solution:
        yield rule_sentence(advice.problem, advice.solution, cutoffs_of(advice.problem, advice.solution))
    # The latest come first, since a long table is cut short.
    periods = [("all", answer), *((str(period.start), period) for period in reversed(answer.periods))]
    yield Table("Cost per case", [answer.period, *_FIGURES], (_row(*each) for each in periods))
    if answer.segments:
        yield Table("By segment", ["segment", *_FIGURES], (_row(*each) for each in answer.segments.items()))
    bounds = answer.intervals.error_areas
    areas = ((name, Percent(area), Interval(bounds[name], Percent)) for name, area in answer.error_areas.items())
    yield Table("Error areas", ["class", "error area", "95% interval"], areas)
    yield from warning_lines([*answer.warnings, *(answer.drift.warnings if answer.drift else ())])


def _row(name: str, figures: "Figures") -> tuple[object, ...]:
    cost = figures.expected_cost, Interval(figures.intervals.expected_cost)
    return name, figures.decisions, figures.labelled, *cost, figures.promised_cost
