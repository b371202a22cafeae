"""`cutwise solve`."""

from typing import TYPE_CHECKING

from cutwise.cli.command import operation_command
from cutwise.cli.solution import print_solution

if TYPE_CHECKING:
    from cutwise.decision.solution import Solution


@operation_command("solve", reads="the problem")
def solve(solution: "Solution") -> None:
    """Find the best cutoffs for a problem, with their error areas."""
    print_solution(solution)
