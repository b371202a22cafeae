"""A problem's segments in numbers, and the population that they make up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cutwise.contract.arrays import Floats
from cutwise.contract.errors import InputError, quoted
from cutwise.contract.shares import normalised
from cutwise.decision.compiled import CompiledProblem
from cutwise.decision.payoffs import Payoffs
from cutwise.decision.problem import Problem
from cutwise.decision.rule import Rule
from cutwise.decision.segments.segment import about_segment


@dataclass(frozen=True)
class Segments:
    names: list[str]
    shares: Floats
    parts: list[CompiledProblem]

    @classmethod
    def of(cls, problem: Problem) -> Self:
        segments = problem.segments or []
        parts: list[CompiledProblem] = []
        for position, (segment, part) in enumerate(zip(segments, problem.parts(), strict=True)):
            with about_segment(position, "classes", *segment.own_payoffs):
                parts.append(part.compile())
            if parts[-1].conditionals.discrete != parts[0].conditionals.discrete:
                detail = f"Of this segment and {quoted(segments[0].name)}, only one is discrete. Use one kind for all."
                raise InputError(detail, "segments", position, "classes")
        problem.criterion.check(parts[0].payoffs, problem.order)
        return cls.of_parts(problem, parts)

    @classmethod
    def of_parts(cls, problem: Problem, parts: list[CompiledProblem]) -> Self:
        segments = problem.segments or []
        return cls([each.name for each in segments], normalised([each.share or 1 for each in segments]), parts)

    @property
    def discrete(self) -> bool:
        return self.parts[0].conditionals.discrete

    @cached_property
    def joint(self) -> Floats:
        """P(segment and class), with a row for each segment."""
        return np.asarray(self.shares[:, None] * [each.priors for each in self.parts])

    @cached_property
    def priors(self) -> Floats:
        return np.asarray(self.joint.sum(axis=0))

    @cached_property
    def given_class(self) -> Floats:
        """P(segment given class). A class that never occurs is spread as the population is."""
        weights = np.where(self.priors > 0, self.joint, self.shares[:, None])
        return np.asarray(weights / weights.sum(axis=0))

    @cached_property
    def payoffs(self) -> Payoffs:
        """Each class's mean payoffs over the segments."""
        first, tables = self.parts[0].payoffs, np.array([each.payoffs.utilities for each in self.parts])
        return first._replace(utilities=first.utilities + self.mean_by_class(tables - first.utilities))

    def mean_by_class(self, tables: Floats) -> Floats:
        """The population's table, from one by class and action for each segment."""
        return np.asarray(np.einsum("sk,ska->ka", self.given_class, tables))

    def confusions(self, rules: Sequence[Rule]) -> Floats:
        return np.array([part.confusion(rule) for part, rule in zip(self.parts, rules, strict=True)])
