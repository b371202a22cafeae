"""The wait before the first answer."""

import sys
from collections.abc import Iterator

from benchmarks.harness import CUTWISE, Row, run_command

FIRST_SOLVE = "import cutwise; from cutwise.decision.problem import THREE_EVENTS; cutwise.solve(THREE_EVENTS)"


def measure() -> Iterator[Row]:
    commands = [(*CUTWISE, "--help"), (sys.executable, "-c", FIRST_SOLVE), (sys.executable, "-c", "import scipy.stats")]
    rounds = [[run_command(*words) for words in commands] for _ in range(7)]
    (usage, _), (first, peak), (theirs, _) = map(min, zip(*rounds, strict=True))
    yield Row("`cutwise --help`", "command line", usage, target=0.3)
    yield Row("Start Python, import and solve", "Python", first, "importing scipy.stats", theirs, peak_bytes=peak)
