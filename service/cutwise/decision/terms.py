"""The terms of a decision: everything in a problem but its classes."""

from statistics import fmean
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Discriminator, Field, Tag

from cutwise.contract import limits
from cutwise.contract.errors import InputError, listed, quoted, unknown
from cutwise.contract.fields import Amount, Name, Names
from cutwise.contract.models import Model, Range
from cutwise.decision.criteria import Criterion, ExpectedUtility, Fixed
from cutwise.decision.criteria.limit import Limit
from cutwise.decision.criteria.youden import Youden
from cutwise.decision.payoffs import ABSTAIN, Payoffs, PayoffTable, right_actions, table_rows

# Room for every action twice over, with another between each pair.
_PLACES_PER_ACTION = 4


def _form(order: Any) -> str:
    return "(word)" if isinstance(order, str) else "(list)"


Order = Annotated[
    Annotated[Literal["free", "auto"], Tag("(word)")]
    | Annotated[list[Name], Field(min_length=1, fail_fast=True), Tag("(list)")],
    Discriminator(_form),
]


class Terms(Model):
    """The actions on offer, what they are worth, and how the rule is to be chosen."""

    actions: Annotated[Names, Field(min_length=1)] | None = None
    """What can be done with a case. Default: name one of the classes."""
    costs: PayoffTable | None = None
    """What each action costs for each true class: one row per class and one column per action, or
    `{class: {action: cost}}`, where a class's own action may be left out. Default: 1 for a wrong class."""
    utilities: PayoffTable | None = None
    """What each action gains for each true class, laid out like `costs` and given instead of them."""
    abstain_cost: Amount | None = None
    """Adds the action `abstain`, which costs this much whatever the class."""
    criterion: Criterion = ExpectedUtility()
    """What makes a rule the best. Default: the highest expected utility."""
    order: Order | None = None
    """The rule's shape. `free`: the best action at every point. A list: these actions, from low observations to
    high. `auto`: an order found from the classes. Default: `free` for `expected_utility` and `minimax`; `auto` for
    other criteria and for `empirical` classes."""
    valid_range: Range | None = None
    """The readings that can be believed, ends included. Others get `fallback_action`."""
    fallback_action: Name | None = None
    """The action for a missing reading, or one outside `valid_range`. Default: none."""

    def payoffs(self, classes: list[str]) -> Payoffs:
        """The payoffs for these classes. Refuses terms that do not fit them."""
        actions = self.actions or classes
        limits.ACTIONS.check(len(actions), "actions")
        rows = self._utility_rows(classes, actions)
        right = right_actions(classes, actions, rows)
        abstain = None
        if self.abstain_cost is not None:
            if ABSTAIN in actions:
                raise InputError(
                    "abstain_cost adds the action 'abstain', but that name is taken. Rename the other.", "abstain_cost"
                )
            abstain, actions, rows = len(actions), [*actions, ABSTAIN], [[*row, -self.abstain_cost] for row in rows]
        elif ABSTAIN in actions and actions.index(ABSTAIN) not in right:
            abstain = actions.index(ABSTAIN)
        elif self.criterion.has_grey_zone and ABSTAIN not in actions:
            # Priced as a coin toss, it changes neither the cheapest rule nor the cost of not measuring.
            abstain, actions, rows = len(actions), [*actions, ABSTAIN], [[*row, fmean(row)] for row in rows]
        payoffs = Payoffs(classes, actions, np.array(rows), right, abstain)
        self._check_names(payoffs)
        return payoffs

    def check_segments(self, names: list[str]) -> None:
        """Refuses a criterion that does not fit these segments, or the lack of any."""
        if names and not isinstance(self.criterion, ExpectedUtility | Fixed | Youden):
            raise InputError(
                f"The criterion {quoted(self.criterion.type)} cannot weigh one segment against another. Use "
                "expected_utility, with costs and any limits, or youden, or remove segments.",
                *("criterion", "type"),
            )
        for position, limit in enumerate(self.limits):
            place = "criterion", "limits", position, "segment" if limit.segment else "max_gap"
            if not names and (limit.segment or limit.max_gap is not None):
                raise InputError(f"There are no segments. Add them, or remove {place[-1]}.", *place)
            if limit.segment and limit.segment not in names:
                raise InputError(unknown("segment", limit.segment, names), *place)

    @property
    def limits(self) -> list[Limit]:
        """Those of `expected_utility`."""
        return (self.criterion.limits or []) if isinstance(self.criterion, ExpectedUtility) else []

    def _utility_rows(self, classes: list[str], actions: list[str]) -> list[list[float]]:
        if self.costs is not None and self.utilities is not None:
            raise InputError("Both costs and utilities are given. Keep one: a cost is minus a utility.", "utilities")
        if self.utilities is not None:
            return table_rows(self.utilities, classes, actions, "utilities", own_action_is_free=False)
        if self.costs is not None:
            costs = table_rows(self.costs, classes, actions, "costs", own_action_is_free=True)
            return [[-cost for cost in row] for row in costs]
        if strangers := [action for action in actions if action not in classes]:
            raise InputError(
                f"{listed(strangers)} is not a class, so it has no default cost. Give costs or utilities.", "actions"
            )
        return [[0.0 if action == name else -1.0 for action in actions] for name in classes]

    def _check_names(self, payoffs: Payoffs) -> None:
        if self.fallback_action is not None:
            payoffs.action_index(self.fallback_action, "fallback_action")
        if isinstance(self.order, list):
            if len(self.order) > (longest := _PLACES_PER_ACTION * limits.ACTIONS.value):
                raise InputError(f"An order has at most {longest} places. Use 'free' for more.", "order")
            for position, action in enumerate(self.order):
                payoffs.action_index(action, "order", position)
        self.criterion.check(payoffs, self.order)
