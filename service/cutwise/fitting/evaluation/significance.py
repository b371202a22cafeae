"""Whether a rule beats not measuring, at what it was chosen for.

A rule that does not measure gives every class the same mix of actions. Each criterion yields a table of losses, by
class and action, whose sum over the confusion table no such rule can bring below that of the best single action. The
test is whether the rule's own sum lies below that, so on noise it rejects no more often than its level.
"""

from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.constrained.column_generation import best_mix_of_actions
from cutwise.decision.criteria import Criterion, ExpectedUtility
from cutwise.decision.criteria.minimax import Minimax
from cutwise.decision.criteria.scores import FBeta
from cutwise.decision.payoffs import Payoffs


class Aim(NamedTuple):
    """What a rule was chosen for."""

    losses: Floats
    """By class and action, with the class's weight in it."""
    in_words: str

    @property
    def baseline(self) -> float:
        """The least loss without a reading."""
        return float(self.losses.sum(axis=0).min())


def minimises_errors(criterion: Criterion, payoffs: Payoffs) -> bool:
    """Whether every action is one class's right one, every other action costs the same, and nothing else counts."""
    regrets = payoffs.regrets
    is_square = len(set(payoffs.right)) == len(payoffs.classes) == len(payoffs.actions)
    is_even = is_square and regrets.any() and np.array_equal(regrets, regrets.max() * payoffs.errors)
    return criterion.is_plain and bool(is_even)


def aim_of(criterion: Criterion, payoffs: Payoffs, priors: Floats) -> Aim:
    if criterion.is_plain:
        return Aim(payoffs.losses(priors), "costs less")
    if isinstance(criterion, FBeta):
        return Aim(_f_score_losses(criterion, payoffs, priors), "has a higher F score")
    if isinstance(criterion, ExpectedUtility | Minimax):
        objective = criterion.objective(CompiledProblem.without_reading(payoffs, priors, criterion))
        if mix := best_mix_of_actions(objective):
            # The Lagrangian at that mix's multipliers.
            losses = np.tensordot(mix.multipliers, objective.weights[:-1], 1) / objective.scale
            is_minimax = isinstance(criterion, Minimax)
            return Aim(losses, "costs less under the worst priors" if is_minimax else "costs less within its limits")
    # Youden's index, centred so that every action scores 0 without a reading, abstaining included.
    is_right = np.eye(len(payoffs.actions))[payoffs.right]
    return Aim(is_right.mean(axis=0) - is_right, "tells the classes apart better")


def _f_score_losses(criterion: FBeta, payoffs: Payoffs, priors: Floats) -> Floats:
    """F > F₀, the score of flagging every case, is linear: F₀ (TP + FP) - (1 + β²) TP < -F₀ β² P."""
    positive, weight = payoffs.classes.index(criterion.positive), criterion.beta**2
    flag_all = (1 + weight) * priors[positive] / (weight * priors[positive] + 1)
    losses = np.zeros(payoffs.utilities.shape)
    losses[:, payoffs.right[positive]] = priors * (flag_all - (1 + weight) * (np.arange(2) == positive))
    return losses
