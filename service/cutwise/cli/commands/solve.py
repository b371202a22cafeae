"""`cutwise solve`."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import cutwise
from cutwise.cli.command import JSON, command, json_file, print_answer
from cutwise.cli.requests import read_problem
from cutwise.views.text.blocks import Block, warning_lines
from cutwise.views.text.solution import solution_tables


@command("solve", json_file("the problem"), JSON)
def solve(given: Namespace) -> None:
    """Find the best cutoffs for a problem, with their error areas."""
    problem = cutwise.Problem(**read_problem(given.file))
    print_answer(cutwise.solve(problem), partial(_described, problem), given.json)


def _described(problem: "cutwise.Problem", solution: "cutwise.Solution") -> Iterator[Block]:
    from cutwise.decision.wording import cutoffs_of, summary

    cutoffs = cutoffs_of(problem, solution)
    yield from summary(problem, solution, cutoffs)
    yield from solution_tables(solution, cutoffs, problem.coding.terms)
    yield from warning_lines(solution.warnings)
