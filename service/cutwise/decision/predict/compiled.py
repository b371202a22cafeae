"""A solved problem in numbers, which decides on coded readings with their segments and stakes."""

from contextlib import suppress
from functools import cached_property
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats, Indices, Mask, require_finite
from cutwise.contract.censored import Censored
from cutwise.contract.errors import InputError, within
from cutwise.contract.labels import UNKNOWN
from cutwise.contract.observations import Sent
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.criteria import Fixed
from cutwise.decision.multivariate.discriminants import DiscriminantScore
from cutwise.decision.multivariate.score_samples import likelihoods_of
from cutwise.decision.multivariate.scores import LinearScore, PiecewiseScore
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.predict.actions import NO_ACTION
from cutwise.decision.predict.batch import Batch
from cutwise.decision.predict.features import shaped
from cutwise.decision.predict.multivariate import JointPredictor, ScorePredictor
from cutwise.decision.predict.segments import SegmentColumn, SegmentIndex, grouped, require_none
from cutwise.decision.predict.stakes import cheapest_or_usual, payoffs_at_stake
from cutwise.decision.predict.stretches import WithFormula, score_ranges
from cutwise.decision.predict.univariate import NO_RANGE, UNUSABLE, Prediction, UnivariatePredictor
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule, digitize
from cutwise.decision.segments.population import Segments
from cutwise.decision.solution import Solution
from cutwise.decision.stakes.model import ratios_of
from cutwise.decision.stakes.rule import StakedRule
from cutwise.distributions.cost import Extent, formula_cost

_TYPICAL_BATCH = 32
# Each case's position in the solution's actions, or NO_ACTION; the posteriors by class; and the outliers.
Decided = tuple[Indices, Floats | None, list[int]]


class CompiledClassifier:
    def __init__(self, problem: Problem, solution: Solution) -> None:
        self.problem, self.solution, self.rule = problem, solution, Rule.of(solution)
        self.coding, self._valid = problem.coding, problem.valid_range.ends if problem.valid_range else NO_RANGE
        if problem.stakes and problem.has_axis:
            # The predictor is then asked only which readings are usable, and which are outliers.
            self.rule = Rule([], [0])
        fallback = NO_ACTION if problem.fallback_action is None else solution.actions.index(problem.fallback_action)
        self.fallback = fallback
        if self.segments:
            self._parts, self.segment_index = list(self.segments.values()), SegmentIndex(list(self.segments))
            self.population = Segments.of_parts(problem, [each.compiled for each in self._parts])
            self.payoffs, self.priors = self.population.payoffs, self.population.priors
        else:
            self.payoffs, self.priors = problem.payoffs(solution.classes), problem.priors()
            self._actions = np.where(self._predictor.cell_actions == UNUSABLE, fallback, self._predictor.cell_actions)

    @cached_property
    def segments(self) -> dict[str, Self]:
        """Limits bind the segments together, so each one's problem then states its rule."""
        rules = {}
        for part, (name, own) in zip(self.problem.parts(), (self.solution.segments or {}).items(), strict=True):
            fixed = Fixed.model_construct(thresholds=own.thresholds, actions=[region.action for region in own.regions])
            is_bound = self.problem.limits and not part.stakes
            rules[name] = type(self)(part.model_copy(update={"criterion": fixed}) if is_bound else part, own)
        return rules

    def cost(self, readings: Extent, *, with_posteriors: bool = True, with_stakes: bool = True) -> float:
        """At most what classifying such readings and writing the answer take, in microseconds. It may be infinite."""
        if self.segments:
            # Each segment that has cases is one pass, which takes no longer than one over them all.
            one_pass = self._costliest.cost(
                Extent(readings.size), with_posteriors=with_posteriors, with_stakes=with_stakes
            )
            return min(readings.size, len(self.segments)) * one_pass
        classes, actions = self.payoffs.utilities.shape
        writing = max(map(len, self.solution.actions)) / 100 + (classes / 5 if with_posteriors else 0)
        stakes = classes * actions * (1 + readings.size / 500) + 4 * formula_cost(readings.size) if with_stakes else 0
        return self._predictor.cost(readings, with_posteriors or with_stakes) + readings.size * writing + stakes

    @cached_property
    def _costliest(self) -> "CompiledClassifier":
        return max(self._parts, key=lambda each: each.cost(Extent(_TYPICAL_BATCH)))

    @cached_property
    def _predictor(self) -> JointPredictor | ScorePredictor | UnivariatePredictor:
        self.problem.require_no_segments("This", "problem")
        valid = self._valid
        if self.problem.is_joint:
            return JointPredictor(self.problem.population(), self.solution, self.payoffs, valid)
        score = self.solution.score
        if isinstance(score, DiscriminantScore) and self.problem.has_score_samples:
            return JointPredictor(score, self.solution, self.payoffs, valid)
        if isinstance(score, LinearScore | PiecewiseScore | DiscriminantScore):
            return ScorePredictor(score, self._axis, valid)
        return UnivariatePredictor(self.compiled.conditionals, self.rule, self.priors, valid)

    @cached_property
    def compiled(self) -> CompiledProblem:
        """The classes along the thresholds' axis. Refused where there is none: three or more in several features."""
        if self.problem.is_joint or not self.problem.has_axis:
            with within("problem"):
                return self.problem.compile()
        return CompiledProblem(
            self.payoffs, self.priors, self.problem.conditionals(), self.problem.criterion, self.problem.order
        )

    @cached_property
    def _axis(self) -> UnivariatePredictor:
        return UnivariatePredictor(self.compiled.conditionals, self.rule, self.priors, NO_RANGE)

    @property
    def readable(self) -> Floats | None:
        """With rows: each feature's least and greatest value. A reading beyond them is taken as lying there."""
        return None if isinstance(predictor := self._any_part._predictor, UnivariatePredictor) else predictor.readable

    @property
    def _any_part(self) -> "CompiledClassifier":
        """For what segments share: their features and their score."""
        return self._parts[0] if self.segments else self

    @np.errstate(all="ignore")
    def actions(self, x: Floats) -> Indices:
        """Positions in the solution's actions, or NO_ACTION. Here and below, `x` is as `coding` reads it."""
        cells = self._predictor.predict(x, with_posteriors=False, with_outliers=False).cells
        return self._actions.take(cells)

    @np.errstate(all="ignore")
    def scores(self, x: Floats) -> Floats:
        """Where observations lie on the thresholds' axis, if there is one."""
        return self._any_part._predictor.scores(x)

    @np.errstate(all="ignore")
    def log_likelihoods(self, x: Floats) -> Floats:
        """One row per class, for observations that are not missing; comparable within a column."""
        return self._predictor.log_likelihoods(x)

    @np.errstate(all="ignore")
    def log_likelihoods_of_scores(self, scores: Floats) -> Floats:
        """The same for places on the thresholds' axis."""
        return np.minimum([-scores, scores], 0) if self.problem.is_joint else self._axis.log_likelihoods(scores)

    @np.errstate(all="ignore")
    def decide(self, batch: Batch, *, with_outliers: bool = True) -> Decided:
        """The answer in numbers."""
        x = batch.observations
        unknown_rows: list[int] = []
        if not (isinstance(x, np.ndarray) and x.ndim == 1 and not self.problem.features):
            with within("observations"):
                x, unknown_rows = self._readings(x)
                if isinstance(x, Censored):
                    self.require_censoring(x, has_stakes=batch.stakes is not None or batch.costs_per_stake is not None)
        if self.segments:
            answer = self._decide_by_segment(x, batch)
        else:
            require_none(batch.segments)
            answer = self._decide(x, batch.stakes, batch, with_outliers)
        return (*answer[:2], sorted({*answer[2], *unknown_rows})) if unknown_rows else answer

    def _readings(self, observations: Sent) -> tuple[Floats | Censored, list[int]]:
        if not (self.coding.names or isinstance(observations, Censored)):
            # This spares the look for infinities, which the predictors will meet.
            with suppress(InputError):
                return shaped(observations, self.problem.features), []
        return self.coding.read(observations)[:2]

    def require_censoring(self, readings: Censored, *, has_stakes: bool = False) -> None:
        """Refuses censored readings unless the rule is on the reading itself, or on a score with a formula."""
        if has_stakes or self.payoffs.costs_per_stake is not None:
            remedy = "Use a rule without stakes for these rows."
            raise readings.refusal("a rule with stakes", remedy, terms=self.coding.terms)
        rule = self._any_part
        if not (isinstance(rule._predictor, UnivariatePredictor) or isinstance(rule.solution.score, WithFormula)):
            remedy = "Fit one with auto or logistic_regression."
            raise readings.refusal("a rule whose score has no formula", remedy, terms=self.coding.terms)

    def score_ranges(self, readings: Censored) -> tuple[Floats, Floats]:
        """For a rule on a score: the least and the greatest value of each of its formulas, in each row's stretches."""
        assert isinstance(self.solution.score, WithFormula)
        return score_ranges(self.solution.score, readings, self._valid)

    def undecided(self, readings: Censored, segments: SegmentColumn | None = None) -> Mask:
        """Which rows are censored, and cannot be shown to have one action in all their stretch."""
        if not self.segments:
            if isinstance(self._predictor, UnivariatePredictor):
                return readings.are_cut_by(self._predictor.valid_thresholds)
            (lows, highs), cuts = self.score_ranges(readings), np.array(self.rule.thresholds)
            if not self.solution.regions:
                return np.asarray((lows < highs).any(axis=0))
            return np.asarray(digitize(lows.max(axis=0), cuts) != digitize(highs.max(axis=0), cuts))
        found = np.zeros(len(readings), dtype=np.bool_)
        for position, cases in grouped(self.segment_index.positions(segments, len(readings))):
            found[cases] = self._parts[position].undecided(readings[cases])
        return found

    def _decide_by_segment(self, x: Floats | Censored, batch: Batch) -> Decided:
        positions, stakes = self.segment_index.positions(batch.segments, len(x)), batch.stakes
        if len(x) == 1 and positions[0] >= 0:
            return self._parts[int(positions[0])]._decide(x, stakes, batch)
        if x.ndim == 2 and not isinstance(x, Censored):
            with within("observations"):
                require_finite(x)
        actions, outliers = np.full(len(x), self.fallback), (positions == UNKNOWN).nonzero()[0].tolist()
        posteriors = np.full((len(self.priors), len(x)), np.nan) if batch.include_posteriors else None
        for position, cases in grouped(positions):
            own = self._parts[position]._decide(x[cases], None if stakes is None else stakes[cases], batch)
            actions[cases] = own[0]
            if posteriors is not None:
                posteriors[:, cases] = own[1]
            outliers += own[2] and cases[own[2]].tolist()
        return actions, posteriors, sorted(outliers)

    def _decide(self, x: Floats | Censored, stakes: Floats | None, batch: Batch, with_outliers: bool = True) -> Decided:
        if isinstance(x, Censored):
            if isinstance(self._predictor, UnivariatePredictor):
                cells, posteriors, outliers = self._predictor.predict_censored(x, batch.include_posteriors)
            else:
                cells, posteriors, outliers = self._predict(x.nearest, batch.include_posteriors)
            return np.where(self.undecided(x), self.fallback, self._actions.take(cells)), posteriors, outliers
        if stakes is None and batch.costs_per_stake is None and self.payoffs.costs_per_stake is None:
            cells, posteriors, outliers = self._predict(x, batch.include_posteriors, with_outliers)
            return self._actions.take(cells), posteriors, outliers
        payoffs = payoffs_at_stake(self.problem, self.payoffs, stakes, batch.costs_per_stake)
        if not self.takes_stakes:
            raise InputError(
                "This rule was chosen without stakes, and changing its actions would break its criterion or limits. "
                "Fit it with stakes under expected_utility, or leave them out.",
                "stakes",
            )
        assert stakes is not None
        actions, posteriors, outliers = self.decide_at_stakes(x, stakes, payoffs)
        return actions, posteriors if batch.include_posteriors else None, outliers

    @property
    def takes_stakes(self) -> bool:
        return self.problem.criterion.is_plain or self.problem.stakes is not None

    @np.errstate(all="ignore")
    def decide_at_stakes(self, x: Floats, stakes: Floats, payoffs: Payoffs) -> tuple[Indices, Floats, list[int]]:
        """As `decide`, under payoffs with costs per stake."""
        model = self.problem.stakes
        cells, posteriors, outliers = self._predict(x, with_posteriors=model is None)
        usual = self._actions.take(cells)
        if model is None:
            assert posteriors is not None
            return cheapest_or_usual(payoffs, stakes, posteriors, usual), posteriors, outliers
        of_reading = model.reading.at(self.scores(x)) if model.reading else ratios_of(self.log_likelihoods(x))
        likelihoods = likelihoods_of(model.log_ratios(of_reading, stakes).T)
        actions = StakedRule.of(payoffs, self.priors, self.solution.decision_costs).actions(likelihoods, stakes)
        is_usable = self._predictor.cell_actions.take(cells) != UNUSABLE
        joint = likelihoods * self.priors[:, None]
        return np.where(is_usable, actions, usual), np.where(is_usable, joint / joint.sum(axis=0), np.nan), outliers

    def _predict(self, x: Floats, with_posteriors: bool, with_outliers: bool = True) -> Prediction:
        if not self.problem.features:
            return self._predictor.predict(x, with_posteriors, with_outliers)
        with within("observations"):
            return self._predictor.predict(x, with_posteriors, with_outliers)
