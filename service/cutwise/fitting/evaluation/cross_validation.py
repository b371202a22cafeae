"""Cross-validation: refit on each split's training rows, and pool the confusion counts of its test rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, quoted
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.splits import ValidationPlan
from cutwise.fitting.evaluation.assessment import Assessment, action_counts, clustered_actions
from cutwise.fitting.learner import Learner
from cutwise.fitting.progress import Progress
from cutwise.fitting.solving.estimates import Refit
from cutwise.fitting.stakes.ledger import Ledger

# Each row helps to fit the rules that the other folds test, so the errors are correlated. The factor on their variance
# has no unbiased estimate; this one is set by `benchmarks/coverage.py`.
_DESIGN_EFFECT = 1.3
_PLENTY_PER_FEATURE = 1000


class TooFewRowsError(Exception):
    """The rows cannot support this part of the answer."""


def require_two_rows_each(rows: Rows) -> None:
    for name, sample in zip(rows.classes, rows.samples, strict=True):
        if sample.units < 2:
            raise TooFewRowsError(f"The class {quoted(name)} has only one {'cluster' if sample.members else 'row'}.")


class CrossValidation(NamedTuple):
    assessment: Assessment
    scores: list[Sample]
    """Each of two classes' out-of-fold scores, where rows are few enough to flatter a score of several features."""


def as_unseen(
    on_rows: Assessment, counts: Floats, plan: ValidationPlan, clustered: Sequence[Sample] = ()
) -> Assessment:
    """From the test rows' counts, as a mean over the repeats. `clustered` is of one repeat."""
    if on_rows.rows.scales is None:
        # Rounding the running totals keeps each class's size.
        counts = np.diff(np.rint(counts.cumsum(axis=1)), axis=1, prepend=0)
    design_effect = 1.0 if plan.holdout else _DESIGN_EFFECT
    return replace(
        on_rows, counts=counts, design_effect=design_effect, is_in_sample=False, final=on_rows, clustered=clustered
    )


def cross_validate(
    learner: Learner, on_rows: Assessment, rng: np.random.Generator, progress: Progress
) -> CrossValidation:
    """`on_rows` is the final rule's assessment on the rows that it was fitted to."""
    plan, rows, payoffs = learner.request.validation, learner.rows, learner.template.payoffs
    require_two_rows_each(rows)
    counts, repeats = np.zeros(payoffs.utilities.shape), plan.repeat_count(rows)
    keeps_scores = len(rows.classes) == 2 and rows.least_size < _PLENTY_PER_FEATURE * len(rows.features or [None])
    scored, ledgers, decided, first_repeat = [], [], [], plan.split_count(rows)
    for place, (refit, test) in enumerate(_refits(learner, rng)):
        counts += action_counts(test, refit.actions_at, len(payoffs.actions))
        if on_rows.ledger:
            ledgers.append(Ledger.of(test, refit.actions_at, payoffs))
        if place < first_repeat:
            decided.append(clustered_actions(test, refit.actions_at))
            if keeps_scores and refit.scores_at:
                scored.append([sample.with_values(refit.scores_at(sample.values)) for sample in test.samples])
        progress.step()
    scores, clustered = (list(map(Sample.joined, zip(*folds, strict=True))) for folds in (scored, decided))
    unseen = as_unseen(on_rows, counts / repeats, plan, clustered)
    return CrossValidation(replace(unseen, ledger=Ledger.joined(ledgers)) if ledgers else unseen, scores)


def _refits(learner: Learner, rng: np.random.Generator) -> Iterator[tuple[Refit, Rows]]:
    """Each split's rule and its test rows, through all the repeats."""
    try:
        for partitions in learner.request.validation.dealings(learner.rows, rng):
            yield from zip(
                learner.refits(partitions), (test for each in partitions for test in each.tests), strict=True
            )
    except InputError as error:
        raise TooFewRowsError(f"On a part of the rows the fit fails. {error.faults[0].detail}") from None
