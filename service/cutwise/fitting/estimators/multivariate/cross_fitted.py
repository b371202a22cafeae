"""A score fitted to all the rows, with the scores of held-out rows as the classes' distributions."""

from dataclasses import replace

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.multivariate.discriminants import DiscriminantScore, Forms, Transform
from cutwise.decision.multivariate.scores import LinearScore
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.data.sample import Sample
from cutwise.fitting.estimators.multivariate.folds import Folds, FormsFitter
from cutwise.fitting.estimators.multivariate.logistic_model import probabilities_of
from cutwise.fitting.estimators.multivariate.out_of_fold import are_crowded, scored
from cutwise.fitting.estimators.smoothing import PosteriorSmoother
from cutwise.fitting.solving.discriminants import SampledDiscriminants
from cutwise.fitting.solving.estimates import Estimate, Scored

# A fit flatters itself by about one doubtful row for each coefficient. With this many for each, folds add nothing.
_DOUBTFUL_ROWS_PER_COEFFICIENT = 200
_ROWS_SAMPLED = 5000


def held_out_scores(whole: Folds, forms: Forms, fit: FormsFitter) -> Rows:
    """A row of scores for each row. `forms` is the fit to all of them."""
    coefficients = forms.weights.size + (0 if forms.matrices is None else forms.matrices.size / 2)
    enough = _DOUBTFUL_ROWS_PER_COEFFICIENT * coefficients / len(whole.rows.classes)
    if whole.rows.least_size > enough:
        own = whole.as_rows(whole.scores([forms]))
        if min(map(_doubtful_rows, own.samples)) > enough:
            return own
    folds = whole.dealt()
    return folds.as_rows(folds.scores(fit(folds)))


def _doubtful_rows(scores: Sample) -> float:
    """Σ (1 - the likeliest class's probability), from an even sample."""
    stride = len(scores.values) // _ROWS_SAMPLED + 1
    shares, normalisers = probabilities_of(scores.values[::stride].T)
    doubts: Floats = 1 - np.maximum(shares.max(axis=0), np.exp(-normalisers))
    return float(np.average(doubts, weights=scores.counts[::stride])) * scores.independent_size


def estimate_of(transforms: list[Transform], forms: Forms, rows: Rows, held_out: Rows) -> Estimate:
    """Two classes have one score, which is then treated as one feature is."""
    limits = held_out.detection_limits
    transforms = [_held(each, *limits[at]) if at in limits else each for at, each in enumerate(transforms)]
    score = DiscriminantScore(transforms=transforms, formulas=forms.formulas())
    if len(held_out.classes) > 2:
        return SampledDiscriminants(held_out, score)
    held_out = scored(held_out, lambda values: values[:, 0])
    plane = _as_plane(score) or score
    described = scored(rows, plane.at) if are_crowded(rows.samples) else held_out
    return Scored(plane, PosteriorSmoother().fit(replace(described, features=None)), held_out)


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
