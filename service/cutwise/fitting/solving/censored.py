"""Families fitted to censored readings, whose rule must give each censored stretch one action."""

from dataclasses import dataclass

import numpy as np

from cutwise.contract.models import Notice
from cutwise.decision.analysis.reopening import tied_beyond
from cutwise.decision.conditionals import SampleConditionals
from cutwise.decision.rule import Rule
from cutwise.fitting.data.censoring import Censoring
from cutwise.fitting.solving.estimates import Densities, Refit, best_rule
from cutwise.fitting.solving.template import ProblemTemplate, Solved


@dataclass
class CensoredDensities(Densities):
    """Where the densities' own best rule cuts a stretch, the best of those that do not takes its place."""

    censoring: Censoring

    def solve(self, template: ProblemTemplate) -> Solved:
        solved = (plain := Densities(self.distributions)).solve(template)
        if not self.censoring.cuts_a_stretch(own := Rule.of(solved.solution)):
            return solved
        template = template.with_terms(order=solved.solution.order)
        cuts = ", ".join(f"{threshold:.4g}" for threshold in own.thresholds)
        detail = (
            f"The fitted families would cut at {cuts}, beyond a detection limit, where the rows can neither place a "
            "cutoff nor be classified by it. So the problem's criterion states the best rule that does not."
        )
        held = plain.solve(template.held_to(self._best_whole(template).rule))
        # Folds and resamples follow this order, and may use actions that the fixed rule does not.
        solution = held.solution.model_copy(update={"order": solved.solution.order})
        return Solved(held.problem, solution, [*held.warnings, Notice(code="cutoff_beyond_limit", detail=detail)])

    def refit(self, template: ProblemTemplate) -> Refit:
        refit = Densities(self.distributions).refit(template)
        if self.censoring.cuts_a_stretch(refit.rule):
            refit = self._best_whole(template)
        return refit._replace(actions_at=lambda x: refit.actions_at(self.censoring.ranked(x)))

    def conditionals(self, template: ProblemTemplate) -> SampleConditionals:
        """The densities on a fine grid, in which each stretch is one point."""
        return tied_beyond(super().conditionals(template), *self.censoring.ends)

    @np.errstate(all="ignore")
    def _best_whole(self, template: ProblemTemplate) -> Refit:
        refit = best_rule(template.compile(self.conditionals(template)))
        return refit._replace(rule=self.censoring.kept_whole(refit.rule))
