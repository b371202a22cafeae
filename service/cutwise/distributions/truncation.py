"""Truncating any continuous law."""

import numpy as np

from cutwise.contract.errors import InputError
from cutwise.distributions.curve import Part, finite_ends
from cutwise.distributions.mixed import Mixed, mixed
from cutwise.distributions.steps import Steps
from cutwise.distributions.truncated import Truncated

# The tails of what is kept must still be within the range of a double.
LEAST_KEPT = 1e-290


def truncated(law: Part, lower: float, upper: float) -> Part:
    if law.discrete:
        raise InputError("Only a continuous distribution can be truncated. Remove truncate.", "truncate")
    _, part = window(law, lower, upper)
    if part is None:
        raise InputError(
            f"The truncation leaves nothing: less than {LEAST_KEPT:g} of the distribution lies from {lower:g} to "
            f"{upper:g}. Move or widen truncate.",
            "truncate",
        )
    return part


def window(law: Part, lower: float, upper: float) -> tuple[float, Part | None]:
    """The mass between two ends and, unless that is next to nothing, the law of what lies there."""
    lower, upper = max(lower, law.support[0]), min(upper, law.support[1])
    if lower >= upper:
        return 0.0, None
    if (lower, upper) == law.support:
        return 1.0, law
    if isinstance(law, Truncated):
        kept, part = window(law.whole, lower, upper)
        return kept / law.kept, part
    if isinstance(law, Mixed):
        windows = [(share, *window(part, lower, upper)) for share, part in law.parts]
        parts = [(share * kept, part) for share, kept, part in windows if part is not None and share * kept > 0]
        return sum(weight for weight, _ in parts), mixed(parts) if parts else None
    masses = [0.0] * (lower == -np.inf) + law.masses(finite_ends((lower, upper))).tolist() + [0.0] * (upper == np.inf)
    if masses[1] < LEAST_KEPT:
        return 0.0, None
    if isinstance(law, Steps):
        edges = np.unique(np.clip(law.edges, lower, upper))
        return masses[1], Steps(edges, law.masses(edges)[1:-1])
    return masses[1], Truncated(law, lower, upper, *masses)
