"""A guarantee fixes its cutoffs. To ask what other numbers would call for, they must be free to move again."""

from typing import NamedTuple, Self

from cutwise.contract.errors import InputError
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.criteria import Criterion, Fixed


class Margins(NamedTuple):
    """How far inside each of its limits a guarantee holds these thresholds, against the rule that only aims at them."""

    thresholds: list[float]
    sizes: list[float]

    @classmethod
    def of(cls, compiled: CompiledProblem) -> Self | None:
        fixed = compiled.criterion
        if not (isinstance(fixed, Fixed) and fixed.chosen_for):
            return None
        if not (limits := fixed.chosen_for.stated_limits(compiled.payoffs)):
            return None
        try:
            aimed = fixed.chosen_for.choose(compiled._replace(criterion=fixed.chosen_for)).rule
        except InputError:
            # The rows keep a limit that the fitted family cannot.
            return None
        confusions, sizes = [compiled.confusion(rule) for rule in (aimed, fixed.choose(compiled).rule)], []
        for limit in limits:
            loose, kept = (limit.value(compiled, each) for each in confusions)
            # All the room left is margin if the limit binds, though samples stop a step short of it. If not, none is.
            sizes.append(max(min(limit.aim - kept, 2 * (loose - kept)), 0))
        return cls(fixed.thresholds, sizes)

    def reopened(self, criterion: Criterion) -> Criterion:
        """What the thresholds were chosen for, with these margins. Other thresholds are someone's own, and stay."""
        if isinstance(criterion, Fixed) and criterion.chosen_for and criterion.thresholds == self.thresholds:
            return criterion.chosen_for.tightened(self.sizes)
        return criterion
