"""The public classifier, which reads its caller's arguments and answers in names or labels."""

from collections.abc import Mapping
from functools import cached_property, partial
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cutwise.contract.arguments import ArrayLike, Fields, Table
from cutwise.contract.errors import InputError, quoted, unknown, within
from cutwise.contract.reading import read
from cutwise.decision.multivariate.areas import FULL, Accuracy
from cutwise.decision.predict.actions import NO_ACTION, Actions
from cutwise.decision.predict.batch import Batch, Classification, batch_of
from cutwise.decision.predict.compiled import CompiledClassifier
from cutwise.decision.problem import Problem
from cutwise.decision.solution import Solution
from cutwise.decision.solve import solution_of


class Classifier(CompiledClassifier):
    """A problem, solved once, that classifies any number of observations. It can be pickled.

    Args:
        problem: The problem, as a dict or a model. For a network, use `NetworkClassifier`.
        solution: Its solution, if that is at hand. Its rule is then used as it stands.
        labels: What `predict` gives in place of a class's name, as in `{"good": 0, "faulty": 1}`.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"]).problem
        >>> cutwise.Classifier(problem, labels={"low": 0, "high": 1}).predict([0.5, 9])
        array([0, 1])
    """

    @np.errstate(all="ignore")
    def __init__(
        self,
        problem: Problem | Fields,
        solution: Solution | None = None,
        *,
        labels: Mapping[str, Any] | None = None,
    ) -> None:
        problem = problem if isinstance(problem, Problem) else read(Problem, problem)
        if not isinstance(solution, Solution | None):
            detail = f"Expected a Solution, not {quoted(solution)}. Leave it out, and give any labels as labels=."
            raise InputError(detail, "solution")
        if not isinstance(labels, Mapping | None):
            raise InputError(f"Expected a dict from each class's name to its label, not {quoted(labels)}.", "labels")
        super().__init__(problem, solution := solution or solution_of(problem, FULL))
        self._names = np.array([*solution.actions, None], dtype=object)
        self._labels = dict(labels or {})
        for name in self._labels.keys() - {*solution.classes, *solution.actions}:
            raise InputError(unknown("class", name, solution.classes), "labels")

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Classifier, labels=self._labels), (self.problem, self.solution)

    def __repr__(self) -> str:
        return f"Classifier({self.solution!r})"

    @classmethod
    def solving(cls, problem: Problem, accuracy: Accuracy = FULL) -> Self:
        """For a request whose `problem` is yet to be solved."""
        with within("problem"):
            return cls(problem, solution_of(problem, accuracy))

    def classify(
        self,
        observations: ArrayLike | Batch | dict[str, Any],
        *,
        include_posteriors: bool | None = None,
        stakes: ArrayLike | None = None,
        costs_per_stake: Table | None = None,
        segments: ArrayLike | None = None,
    ) -> Classification:
        """Answer as `cutwise.classify` does, with the same arguments but for the problem."""
        fields = {"include_posteriors": include_posteriors, "stakes": stakes, "costs_per_stake": costs_per_stake}
        actions, posteriors, outliers = self.decide(batch_of(observations, fields | {"segments": segments}))
        return Classification(
            actions=Actions(self._names, actions),
            posteriors=None if posteriors is None else dict(zip(self.solution.classes, posteriors, strict=True)),
            outliers=outliers,
        )

    def predict(
        self,
        observations: ArrayLike,
        *,
        stakes: ArrayLike | None = None,
        costs_per_stake: Table | None = None,
        segments: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Each observation's action, with a class's label in place of its name.

        Numbers and truth values keep their dtype. The array holds objects if an action is text, as `abstain` is, or if
        an observation gets no action, which is None.
        """
        fields = {"include_posteriors": False, "stakes": stakes, "costs_per_stake": costs_per_stake}
        actions = self.decide(batch_of(observations, fields | {"segments": segments}), with_outliers=False)[0]
        typed, objects = self._predictions
        return (objects if actions.min(initial=0) == NO_ACTION else typed).take(actions)

    @cached_property
    def _predictions(self) -> tuple[NDArray[Any], NDArray[np.object_]]:
        """Each action's label, in the labels' own dtype if they share one; and as objects, with None for NO_ACTION."""
        labels = [self._labels.get(name, name) for name in self.solution.actions]
        plain = [label.item() if isinstance(label, np.generic) else label for label in labels]
        objects = np.fromiter([*plain, None], dtype=object)
        # A common dtype may round a large integer.
        is_numeric = all(isinstance(label, Real) for label in plain) and np.array(labels).tolist() == plain
        return np.array(labels) if is_numeric else objects, objects
