"""Finding a zero within a bracket, by Chandrupatla's method.

scipy's `brentq` spends longer on each step than our functions take, and importing it costs a third of a command.
"""

import math
from collections.abc import Callable

_STEPS = 400
# After an interpolation step this small, the error that remains is below rounding.
_LAST_STEP = 1e-10


def root_between(function: Callable[[float], float], lower: float, upper: float) -> float | None:
    """A zero, as exact as doubles allow at that scale; None if the sign is the same at both ends."""
    new, far, at_new, at_far = lower, upper, function(lower), function(upper)
    if at_new == 0 or at_far == 0:
        return lower if at_new == 0 else upper
    if not (at_new < 0 < at_far or at_far < 0 < at_new):
        return None
    width, holds_zero = upper - lower, lower <= 0 <= upper
    x = new + (far - new) * (at_new / (at_new - at_far))
    for _ in range(_STEPS):
        if not (new < x < far or far < x < new):
            x = _middle(new, far)
            if x in (new, far) or (holds_zero and abs(far - new) < 1e-17 * width):
                return x
        at_x = function(x)
        if at_x == 0:
            return x
        if (at_x > 0) == (at_new > 0):
            old, at_old = new, at_new
        else:
            old, at_old, far, at_far = far, at_far, new, at_new
        new, at_new = x, at_x
        # Inverse quadratic interpolation, where the three points allow a monotone curve through them.
        along, rise = (new - far) / (old - far), (at_new - at_far) / (at_old - at_far)
        if rise * rise < along and (1 - rise) * (1 - rise) < 1 - along:
            to_far, to_old = (far - new) * at_old / (at_far - at_new), (old - new) * at_far / (at_old - at_new)
            step = at_new / (at_far - at_old) * (to_far - to_old)
            x = new + step
            close = _LAST_STEP * (width if holds_zero or width < abs(x) else abs(x)) + math.ulp(x)
            if abs(step) < close:
                # On a very curved function a small step proves nothing; a change of sign just beyond it does.
                beyond = new + math.copysign(2 * close, far - new)
                if abs(far - new) <= 2 * close or (function(beyond) > 0) != (at_new > 0):
                    return min(max(x, lower), upper)
                x = new
    return x


def _middle(one: float, other: float) -> float:
    """By ratio where the ends are orders of magnitude apart, as they are next to a singular end."""
    if one and not 1e-3 < other / one < 1e3 and (one > 0) == (other > 0) and other:
        return math.copysign(math.sqrt(abs(one)) * math.sqrt(abs(other)), one)
    return one / 2 + other / 2
