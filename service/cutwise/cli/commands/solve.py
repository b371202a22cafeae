"""`cutwise solve`."""

from argparse import Namespace
from functools import partial

import cutwise
from cutwise.cli.command import JSON, command, json_file, print_answer
from cutwise.cli.requests import read_problem
from cutwise.cli.terminal import print_blocks, print_warnings
from cutwise.views.text.solution import solution_tables


@command("solve", json_file("the problem"), JSON)
def solve(given: Namespace) -> None:
    """Find the best cutoffs for a problem, with their error areas."""
    problem = cutwise.Problem(**read_problem(given.file))
    print_answer(cutwise.solve(problem), partial(_print, problem), given.json)


def _print(problem: "cutwise.Problem", solution: "cutwise.Solution") -> None:
    from cutwise.decision.wording import cutoffs_of, summary

    cutoffs = cutoffs_of(problem, solution)
    print_blocks([*summary(problem, solution, cutoffs), *solution_tables(solution, cutoffs, problem.coding.terms)])
    print_warnings(solution.warnings)
