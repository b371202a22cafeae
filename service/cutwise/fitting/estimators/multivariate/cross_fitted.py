"""A score fitted to all the rows, with the scores of held-out rows as the classes' distributions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.multivariate.discriminants import DiscriminantScore, Forms, Transform, Transforms
from cutwise.decision.multivariate.scores import LinearScore
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.data.splits import Partition
from cutwise.fitting.estimators.multivariate.folds import Folds, FormsFitter
from cutwise.fitting.estimators.multivariate.logistic_model import probabilities_of
from cutwise.fitting.estimators.multivariate.out_of_fold import Scorer, inner_parts, least_crowd, scored
from cutwise.fitting.estimators.smoothing import PosteriorSmoother
from cutwise.fitting.solving.discriminants import SampledDiscriminants
from cutwise.fitting.solving.estimates import Estimate, Refit, Scored
from cutwise.fitting.solving.smoothed import SmoothedSamples
from cutwise.fitting.solving.template import ProblemTemplate

# A fit flatters itself by about one doubtful row for each coefficient. With this many for each, folds add nothing.
_DOUBTFUL_ROWS_PER_COEFFICIENT = 200
_ROWS_SAMPLED = 5000
# With fewer rows in a class, a form that was chosen on them all flatters the folds. Set by `benchmarks/folds.py`.
_FEWEST_ROWS, _ROWS_PER_FEATURE = 30, 5
# The test rows helped to score the other folds. That flatters a score that may be no more than luck.
_LEAST_SEPARATION = 5


class HeldOut(NamedTuple):
    """A row of scores for each row."""

    unseen: Rows
    """Each by a fit that did not see it. A guarantee rests on these."""
    described: Rows
    """The same, but a crowd of equal rows has its one final score. These are the classes' distributions."""

    @classmethod
    def alike(cls, scores: Rows) -> Self:
        return cls(scores, scores)

    def changed(self, change: Scorer) -> Self:
        unseen = scored(self.unseen, change)
        return type(self)(unseen, unseen if self.described is self.unseen else scored(self.described, change))


def held_out_scores(whole: Folds, transforms: list[Transform], forms: Forms, fit: FormsFitter) -> HeldOut:
    """`forms` is the fit to all the rows."""
    coefficients = forms.weights.size + (0 if forms.matrices is None else forms.matrices.size / 2)
    enough = _DOUBTFUL_ROWS_PER_COEFFICIENT * coefficients / len(whole.rows.classes)
    if whole.rows.least_size > enough:
        own = whole.as_rows(whole.scores([forms]))
        if min(map(doubtful_rows, own.samples)) > enough:
            return HeldOut.alike(own)
    folds = Folds.of(whole.rows, inner_parts(whole.rows), transforms)
    unseen, final = folds.scores(fit(folds)), forms.at(folds.cases.points)
    # In single precision, since a product's last bit may depend on the row's place.
    _, firsts, points = np.unique(final.sum(axis=0).astype(np.float32), return_index=True, return_inverse=True)
    is_crowd = np.bincount(points, folds.cases.counts) > least_crowd(whole.rows.samples)
    if not is_crowd.any():
        return HeldOut.alike(folds.as_rows(unseen))
    return HeldOut(folds.as_rows(unseen), folds.as_rows(np.where(is_crowd[points], final[:, firsts[points]], unseen)))


def doubtful_rows(scores: Sample) -> float:
    """Σ (1 - the likeliest class's probability), from an even sample."""
    stride = len(scores.values) // _ROWS_SAMPLED + 1
    shares, normalisers = probabilities_of(scores.values[::stride].T)
    doubts: Floats = 1 - np.maximum(shares.max(axis=0), np.exp(-normalisers))
    return float(np.average(doubts, weights=scores.counts[::stride])) * scores.independent_size


@dataclass(kw_only=True)
class _CrossFitted(Scored):
    """Its folds keep the score's form, and are pre-validated (Tibshirani and Efron).

    Every row is scored by a fit to the other folds. A fold's cutoff comes from the other folds' scores.
    """

    of_scores: SmoothedSamples = field(kw_only=False)
    rows: Rows
    transforms: list[Transform]
    fit: FormsFitter

    def in_folds(self, partitions: Sequence[Partition], template: ProblemTemplate) -> Iterator[Refit] | None:
        has_rows = self.rows.least_size >= max(_FEWEST_ROWS, _ROWS_PER_FEATURE * len(self.transforms))
        is_clear = self.of_scores.separation > _LEAST_SEPARATION
        return self._prevalidated(partitions, template) if has_rows and is_clear else None

    def _prevalidated(self, partitions: Sequence[Partition], template: ProblemTemplate) -> Iterator[Refit]:
        transforms, scorers, held_out = Transforms(self.transforms), [], []
        for partition in partitions:
            with np.errstate(all="ignore"):
                fits = self.fit(Folds.of(self.rows, partition.parts, self.transforms))
            own = [partial(_scores, transforms, forms) for forms in fits]
            held_out.append(Partition(list(map(scored, partition.parts, own)), partition.tested))
            scorers += own
        yield from map(Refit.on_score, self.of_scores.fold_rules(held_out, template), scorers)


def _scores(transforms: Transforms, forms: Forms, values: Floats) -> Floats:
    return np.asarray(forms.at(transforms.at(values.T))[0])


def estimate_of(
    transforms: list[Transform], forms: Forms, rows: Rows, held_out: HeldOut, fit: FormsFitter | None = None
) -> Estimate:
    """Two classes have one score, which is then treated as one feature is. `fit` finds `forms` again on folds."""
    limits = rows.detection_limits
    transforms = [_held(each, *limits[at]) if at in limits else each for at, each in enumerate(transforms)]
    score = DiscriminantScore(transforms=transforms, formulas=forms.formulas())
    if len(rows.classes) > 2:
        return SampledDiscriminants(held_out.unseen, score, held_out.described)
    unseen, described = held_out.changed(lambda values: values[:, 0])
    plane, of_scores = _as_plane(score) or score, PosteriorSmoother().fit(replace(described, features=None))
    if described is not unseen or fit is None:
        return Scored(plane, of_scores, unseen)
    return _CrossFitted(plane, of_scores, unseen, rows=rows, transforms=transforms, fit=fit)


def _held(transform: Transform, lower: float | None, upper: float | None) -> Transform:
    """With its ends no wider than these, so that all of a censored stretch has one score."""
    least, most = transform.ends
    ends = {"lower": None if lower is None else max(lower, least), "upper": None if upper is None else min(upper, most)}
    return transform.model_copy(update={name: end for name, end in ends.items() if end is not None})


def _as_plane(score: DiscriminantScore) -> LinearScore | None:
    """The same score in the features' own units, if it is linear in them."""
    [formula] = score.formulas
    if formula.matrix or any(each.lower is not None or each.upper is not None for each in score.transforms):
        return None
    centers, scales = np.array([(each.center, each.scale) for each in score.transforms]).T
    weights = formula.weights / scales
    return LinearScore(weights=weights.tolist(), offset=formula.offset - float(weights @ centers))
