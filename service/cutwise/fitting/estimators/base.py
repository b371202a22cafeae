"""What every model of `fit` is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal, Self

from cutwise.contract.arrays import Floats
from cutwise.contract.models import Notice
from cutwise.decision.problem import Problem
from cutwise.fitting.data.rows import Rows
from cutwise.fitting.solving.estimates import Estimate, RawSamples

_PLENTY = 10_000

CensoredAs = Literal["ranks", "likelihood", "limits"] | None


@dataclass(frozen=True)
class Estimator(ABC):
    """A frozen dataclass whose fields are its hyperparameters. The request's fields of the same names set them."""

    multivariate: ClassVar[bool] = False
    """Whether it takes each observation as a row of one or more features, and not as a number."""
    needs_positive: ClassVar[bool] = False

    @abstractmethod
    def fit(self, rows: Rows) -> Estimate:
        """Called on all the rows, and again on each fold and resample. Raises InputError if they do not suit it."""

    def settled(self, rows: Rows) -> "Estimator":
        """With the model's form chosen on these rows, so that a fit to a part of them finds only its coefficients."""
        return self

    @property
    def censored_as(self) -> CensoredAs:
        """How it takes censored readings: tied in ranks, by the keys of `rows.censoring`, at limits, or not."""
        return None if self.multivariate else "ranks"

    def check_values(self, values: Floats, classes: list[str]) -> None:  # noqa: B027
        """Refuses values that the model cannot take, while they are still in the request's order."""

    def check(self, rows: Rows, problem: Problem) -> list[Notice]:
        """Warnings that are too costly to find on every fold and resample."""
        return []

    def parameter_names(self) -> list[str]:
        return [each.name for each in fields(self)]

    def with_parameters(self, **values: Any) -> Self:
        return replace(self, **values)


def are_plenty(rows: Rows) -> bool:
    """Whether every class has so many rows that a form chosen on them all cannot flatter the folds."""
    return all(min(sample.size, sample.units) >= _PLENTY for sample in rows.samples)


class EmpiricalRisk(Estimator):
    """Empirical risk minimisation: p(x | class) is the class's sample."""

    def fit(self, rows: Rows) -> Estimate:
        return RawSamples(rows.samples)
