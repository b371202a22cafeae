"""What to tell a user whose rows cannot guarantee a limit: how many would do, and what these can promise."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from cutwise.contract.errors import InputError, quoted
from cutwise.decision.criteria import Criterion
from cutwise.decision.criteria.one_limit import NeymanPearson, Precision
from cutwise.decision.criteria.rule_in_out import RuleInOut
from cutwise.distributions.numerics.clopper_pearson import MOST_TRIALS
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import tally
from cutwise.fitting.guarantee.bounds import LimitedRate, Strata
from cutwise.fitting.guarantee.calibration import Calibration

# Every number of three digits from 1e-13 to 0.999 has a place in this many.
_ROUND_NUMBERS = 13 * 900


def too_few_rows(
    calibration: Calibration,
    rates: Sequence[LimitedRate],
    strata: Strata,
    level: float,
    rows: Rows,
    criterion: Criterion,
) -> InputError:
    """Names the first limit that cannot join those before it. Both of its figures are found by trying them."""

    def holds(limits: Sequence[LimitedRate], factor: float = 1) -> bool:
        return calibration.rule(limits, strata.scaled(factor), 1 - level) is not None

    position = next((at for at in range(len(rates) - 1) if not holds(rates[: at + 1])), len(rates) - 1)
    *earlier, rate = rates[: position + 1]
    limit = rate.limit
    own = [at for at, name in enumerate(rows.classes) if limit.given_class in (None, name)]
    size, whose = float(strata.sizes[own].sum()), f" of {quoted(limit.given_class)}" if limit.given_class else ""

    def holds_within(place: int) -> bool:
        return holds([*earlier, replace(rate, limit=limit.model_copy(update={"max": float(_round_number(place))}))])

    needed = _least(lambda count: holds([*earlier, rate], count / size), math.floor(size), MOST_TRIALS)
    place = _least(holds_within, -1, _ROUND_NUMBERS - 1)
    field, asked = "max", f"that {limit} stays within {limit.max:g}"
    promise = None if place is None else _round_number(place)
    path: tuple[str | int, ...] = ("limits", position, field)
    if isinstance(criterion, NeymanPearson):
        field, asked = "max_error", f"an error of at most {limit.max:g}"
    if isinstance(criterion, Precision):
        field, asked, promise = "min_precision", f"a precision of {criterion.min_precision:g}", promise and 1 - promise
    if isinstance(criterion, RuleInOut):
        rate_name = ("sensitivity", "specificity")[position]
        field, asked, promise = f"min_{rate_name}", f"a {rate_name} of {1 - limit.max:g}", promise and 1 - promise
    is_weighted = not math.isclose(size, rows.totals[own].sum())
    counted = f"{tally(round(size, 1)):,} {'effective ' * is_weighted}row{'s' * (size != 1)}{whose}"
    sentences = [
        f"{counted} cannot guarantee {asked} on new cases, "
        f"with probability {level:g}{', beside the limits listed before it' * bool(earlier)}.",
        f"That takes {needed:,} rows like these." if needed else "No number of rows like these would do.",
        f"These can promise {float(promise):g}: set {field} to that, or" if promise else "Change the limit, or",
        "set guarantee: false to aim at the limit instead, which new cases then break about half the time.",
    ]
    if calibration.cutoffs_around(rate.action) > 2:
        sentences.append("An order with fewer places also needs fewer rows.")
    return InputError(" ".join(sentences), "criterion", *(path if field == "max" else (field,)))


def _round_number(place: int) -> Decimal:
    return Decimal(100 + place % 900).scaleb(place // 900 - 15)


def _least(holds: Callable[[int], bool], failing: int, most: int) -> int | None:
    """Bisection, by ratio while the ends are far apart. None if even `most` fails."""
    if most <= failing or not holds(most):
        return None
    while most - failing > 1:
        middle = math.isqrt(failing * most) if most > 4 * failing > 0 else (failing + most) // 2
        failing, most = (failing, middle) if holds(middle) else (middle, most)
    return most
