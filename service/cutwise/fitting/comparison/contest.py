"""Several rules, refitted and tested on the same splits, so that their results pair up row by row."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices
from cutwise.contract.errors import InputError
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.rule import Rule
from cutwise.decision.solution import Solution
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.splits import Partition
from cutwise.fitting.evaluation.assessment import Assessment, action_counts, clustered_actions
from cutwise.fitting.evaluation.auc import area_under_curve
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import Progress
from cutwise.fitting.solving.estimates import Refit


@dataclass
class Entrant:
    """The rule of one marker, or of all together. One that cannot be fitted drops out, and the others go on."""

    learner: Learner
    column: int | None
    """None for all of them."""
    fitted: tuple[Solution, Assessment] | None = None
    """The rule on all the rows, and its counts there."""
    failure: InputError | None = None
    is_score_reversed: bool = False

    @classmethod
    def of(cls, learner: Learner, column: int | None) -> Self:
        try:
            _, (problem, solution, _), learner = learner.fit()
        except InputError as error:
            return cls(learner, column, failure=error)
        request, rows, template = learner.request, learner.rows, learner.template
        actions_at, is_reversed = Rule.of(solution).actions_at, False
        if column is None:
            classifier = Classifier(problem, solution)
            actions_at = classifier.actions
            if len(rows.classes) == 2:
                scores = (sample.with_values(classifier.scores(sample.values)) for sample in rows.samples)
                is_reversed = area_under_curve(*scores)[0] < 0.5
        counts = action_counts(rows, actions_at, len(solution.actions))
        terms = template.payoffs, template.priors, request.criterion, request.positive, request.level
        on_rows = Assessment(rows, counts, *terms, is_mix_by_design=bool(request.priors), is_in_sample=True)
        on_rows = replace(on_rows, clustered=clustered_actions(rows.ranked(), actions_at))
        return cls(learner, column, (solution, on_rows), is_score_reversed=is_reversed)

    def refits(self, partitions: Sequence[Partition], progress: Progress) -> list[Refit]:
        """The rule for each split, or none if one fails."""
        own, found = [each if self.column is None else each.mapped(self._own_rows) for each in partitions], []
        try:
            for refit in () if self.failure else self.learner.refits(own):
                found.append(refit)
                progress.step()
        except InputError as error:
            self.failure = InputError(f"On a part of the rows the fit fails. {error.faults[0].detail}", "values")
        for _ in range(sum(each.tested for each in own) - len(found)):
            progress.step()
        return [] if self.failure else found

    def _own_rows(self, part: Rows) -> Rows:
        return self.learner.rows.holding(each.with_values(each.values[:, self.column]) for each in part.samples)

    def decide(self, refit: Refit, test: Rows) -> tuple[list[Indices], list[Floats]]:
        """Each class's test rows' actions and, for two classes and all the markers, their scores."""
        readings = [each.values if self.column is None else each.values[:, self.column] for each in test.samples]
        scores_at = refit.scores_at if len(readings) == 2 else None
        sign = -1 if self.is_score_reversed else 1
        return list(map(refit.actions_at, readings)), [sign * scores_at(own) for own in readings] if scores_at else []


@dataclass
class Contest:
    joint_counts: Floats
    """[k, i, a, j, b]: the test rows of class k that got action a from entrant i and b from j, per repeat."""
    scored: list[list[Sample]] = field(default_factory=list)
    """For each split of the first repeat and each class: the test rows, with the combined score as a last column."""
    decided: list[list[Sample]] = field(default_factory=list)
    """With clusters: the same rows, with each entrant's action as a column."""

    @classmethod
    def run(cls, entrants: Sequence[Entrant], together: Learner, progress: Progress) -> Self:
        plan, rows, actions = together.request.validation, together.rows, len(together.template.payoffs.actions)
        rng, repeats = np.random.default_rng(together.request.seed), plan.repeat_count(rows)
        contest = cls(np.zeros((len(rows.classes), len(entrants), actions, len(entrants), actions)))
        first_repeat = plan.split_count(rows)
        for batch, dealt in enumerate(plan.dealings(rows, rng)):
            partitions = [each.mapped(_by_column) for each in dealt]
            refits = [each.refits(partitions, progress) for each in entrants]
            for place, test in enumerate(test for each in partitions for test in each.tests):
                decisions = [
                    each.decide(own[place], test) if own else ([], [])
                    for each, own in zip(entrants, refits, strict=True)
                ]
                contest._count(decisions, test, keeps_scores=not batch and place < first_repeat)
        contest.joint_counts /= repeats
        return contest

    def _count(self, decisions: list[tuple[list[Indices], list[Floats]]], test: Rows, *, keeps_scores: bool) -> None:
        shape = self.joint_counts.shape[1:3]
        taken = [np.zeros((*shape, len(sample.values)), dtype=np.bool_) for sample in test.samples]
        for position, (actions, scores) in enumerate(decisions):
            for table, own in zip(taken, actions, strict=False):
                table[position] = own == np.arange(shape[1])[:, None]
            if scores and keeps_scores:
                pairs = zip(test.samples, scores, strict=True)
                self.scored.append([each.with_values(np.column_stack([each.values, own])) for each, own in pairs])
        if keeps_scores and test.samples[0].members:
            tables = zip(test.samples, taken, strict=True)
            self.decided.append([each.with_values(table.argmax(axis=1).T.astype(np.float64)) for each, table in tables])
        for counts, table, sample in zip(self.joint_counts, taken, test.samples, strict=True):
            indicators = table.reshape(shape[0] * shape[1], -1).astype(np.float64)
            weighted = indicators if sample.weights is None else indicators * sample.weights
            counts += (weighted @ indicators.T).reshape(counts.shape)

    def counts(self, entrant: int) -> Floats:
        """By class and action."""
        return np.asarray(self.joint_counts[:, entrant, :, entrant].sum(axis=2))

    def clustered(self, entrants: int | list[int]) -> list[Sample]:
        """With clusters: each class's test rows, as these entrants' actions."""
        return _columns(self.decided, entrants)

    def scores_beside(self, column: int) -> list[Sample]:
        """Each class's test rows, as the combined score and one marker."""
        return _columns(self.scored, [-1, column])


def _columns(splits: list[list[Sample]], columns: int | list[int]) -> list[Sample]:
    by_class = zip(*splits, strict=True)
    return [Sample.joined([each.with_values(each.values[:, columns]) for each in parts]) for parts in by_class]


def _by_column(rows: Rows) -> Rows:
    """With each marker's readings together in memory."""
    return rows.holding(each.with_values(np.asfortranarray(each.values)) for each in rows.samples)
