"""Where one action overtakes another, to the last digit."""

import math
from collections.abc import Callable

from scipy.optimize import brentq

from cutwise.contract.arrays import Floats
from cutwise.decision.line import NEAREST_TO_ZERO, Line

_Terms = list[tuple[float, Callable[[float], float]]]
_FAR_AHEAD = 1e30


class Contest:
    """Two actions on a continuous line. Only the classes that care which is taken have a say."""

    def __init__(self, line: Line, regrets: Floats, before: int, after: int) -> None:
        self._for_before: _Terms = []
        self._for_after: _Terms = []
        for law, difference in zip(line.laws, (regrets[before] - regrets[after]).tolist(), strict=True):
            if difference:
                side = self._for_after if difference > 0 else self._for_before
                side.append((math.log(abs(difference)), law.log_density))

    def lead(self, x: float, level: float = 0.0) -> float:
        """The log of the case for the later action over that for the earlier, less `level`."""
        lead = _log_total(self._for_after, x) - _log_total(self._for_before, x)
        if -_FAR_AHEAD < lead < _FAR_AHEAD:
            return lead - level
        return -level if math.isnan(lead) else math.copysign(_FAR_AHEAD, lead)

    def crossing(self, lower: float, upper: float, level: float = 0.0) -> float | None:
        """Where the lead passes `level`, or None if it is on one side at both ends."""
        if is_breakpoint(lower, upper):
            return lower / 2 + upper / 2 if self.lead(lower, level) <= 0 <= self.lead(upper, level) else None
        return root_between(self.lead, lower, upper, level)


def root_between(function: Callable[..., float], lower: float, upper: float, *arguments: float) -> float | None:
    """A zero, as exact as doubles allow at that scale; None if the sign is the same at both ends."""
    accuracy = 1e-15 * min(upper - lower, abs(lower) or upper, abs(upper) or -lower)
    try:
        return float(brentq(function, lower, upper, arguments, xtol=accuracy + 5e-324, maxiter=300, disp=False))
    except ValueError:
        return None


def is_breakpoint(lower: float, upper: float) -> bool:
    """Whether two scan points are the two sides of one place."""
    return upper - lower <= max(4 * math.ulp(upper), 2 * NEAREST_TO_ZERO)


def _log_total(terms: _Terms, x: float) -> float:
    if len(terms) == 1:
        weight, log_density = terms[0]
        return weight + log_density(x)
    logs = [weight + log_density(x) for weight, log_density in terms]
    top = max(logs, default=-math.inf)
    return top + math.log(sum([math.exp(log - top) for log in logs])) if math.isfinite(top) else top
