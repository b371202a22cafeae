"""`cutwise tolerance`."""

from typing import TYPE_CHECKING

from cutwise.cli.command import operation_command
from cutwise.cli.terminal import print_blocks, print_warnings
from cutwise.views.text.tolerance import tolerance_tables

if TYPE_CHECKING:
    from cutwise.trades.tolerance import Tolerance


@operation_command("tolerance", subject=None, reads="the process, the specification and the gauge's noise")
def tolerance(answer: "Tolerance") -> None:
    """Find acceptance limits (guard bands) for a noisy gauge."""
    print_blocks([*answer.summary(), *tolerance_tables(answer)])
    print_warnings([*(answer.solution.warnings if answer.solution else ()), *answer.warnings])
