"""Acceptance limits, as tables."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cutwise.views.text.blocks import Block, Interval, Numeral, Percent, Table, facts, warning_lines
from cutwise.views.text.solution import solution_tables

if TYPE_CHECKING:
    from cutwise.decision.cutoffs import Cutoffs
    from cutwise.trades.tolerance import Tolerance


def describe_tolerance(answer: "Tolerance") -> Iterator[Block]:
    yield from answer.summary()
    yield from tolerance_tables(answer, exact_cutoffs(answer))
    yield from warning_lines([*(answer.solution.warnings if answer.solution else ()), *answer.warnings])


def exact_cutoffs(answer: "Tolerance") -> "Cutoffs":
    from cutwise.decision.cutoffs import Cutoffs
    from cutwise.decision.problem import Problem
    from cutwise.decision.wording import cutoffs_of

    problem, solution = answer.problem, answer.solution
    return cutoffs_of(problem, solution) if solution and isinstance(problem, Problem) else Cutoffs()


def tolerance_tables(answer: "Tolerance", cutoffs: "Cutoffs") -> Iterator[Block]:
    def limit(value: float | None) -> Numeral:
        return Numeral("none" if value is None else cutoffs(value))

    limits, bands = answer.acceptance, answer.guard_bands
    if limits is not None and bands is not None:
        sides = [("lower", limits.lower, bands.lower), ("upper", limits.upper, bands.upper)]
        yield Table(
            "Acceptance limits" + (", where one reading is enough" if answer.retest else ""),
            ["side", "limit", "guard band"],
            ([side, limit(end), band] for side, end, band in sides),
        )
    if (retest := answer.retest) and retest.within and retest.acceptance:
        steps = [("reject a first reading beyond", retest.within), ("accept a mean of two within", retest.acceptance)]
        rows = ([step, limit(ends.lower), limit(ends.upper)] for step, ends in steps)
        yield Table("Retest", ["step", "lower", "upper"], rows)
    risks = [
        ("consumer's: nonconforming and accepted", answer.consumer_risk),
        ("producer's: conforming and rejected", answer.producer_risk),
    ]
    yield Table("Risks", ["risk", "of all parts", "per million"], ([name, Percent(p), 1e6 * p] for name, p in risks))
    if fit := answer.process_fit:
        yield facts(
            f"The {fit.process.family} process fitted to {fit.n:,} readings",
            [
                ("sd of the readings", fit.readings_sd),
                ("sd without the gauge's noise", fit.sd),
                ("its 95% interval", Interval(fit.sd_interval)),
                ("largest gap from the readings' distribution", Percent(fit.largest_gap)),
                ("readings outside the specification", fit.observed_outside),
                ("expected there", fit.expected_outside),
            ],
        )
    if answer.solution:
        yield from solution_tables(answer.solution, cutoffs)
