"""Observations outside `valid_range` are left out, so those that remain come from classes that are cut off there."""

from typing import NamedTuple, Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.decision.predict.classifier import Classifier
from cutwise.decision.predict.in_use import range_on_axis

# A class that the range all but hides may have any share.
_LEAST_WITHIN = 1e-9


class Truncation(NamedTuple):
    below: Floats
    """Each class's mass below the range."""
    within: Floats

    @classmethod
    def of(cls, classifier: Classifier, span: tuple[float, float]) -> Self:
        """Beyond a finite end of `span` readings are censored, and so are seen however far out they lie."""
        count = len(classifier.priors)
        if (valid_range := range_on_axis(classifier.problem)) is None:
            return cls(np.zeros(count), np.ones(count))
        lower, upper = np.where(np.isfinite(span), [-np.inf, np.inf], valid_range.ends)
        cuts = np.nan_to_num([lower, np.nextafter(upper, np.inf)])
        below, within, _ = classifier.compiled.conditionals.masses_between(cuts).T
        return cls(below, np.maximum(within, _LEAST_WITHIN))

    def priors(self, shares: Floats) -> Floats:
        """From the classes' shares of the observations within the range."""
        return np.asarray(shares / self.within / (shares / self.within).sum())

    def bounds(self, shares: Floats, bounds: Floats) -> Floats:
        """The same for the ends of each share's interval, with the other classes in their estimated mix."""
        others = (shares + _LEAST_WITHIN**2) * (1 - np.eye(len(shares)))
        own, rest = bounds / self.within[:, None], others @ (1 / self.within) / others.sum(axis=1)
        return np.asarray(own / (own + (1 - bounds) * rest[:, None]))

    def shares_below(self, priors: Floats, masses: Floats) -> Floats:
        """Of the observations within the range: the share below each cut, from the classes' masses between cuts."""
        return np.asarray(((priors @ masses).cumsum() - priors @ self.below) / (priors @ self.within)).clip(0, 1)
