"""The fields that go with a file: those of the JSON request, with the names of columns in place of its rows."""

from typing import Any

from pydantic import ConfigDict, create_model

from cutwise.contract.fields import Name, Names
from cutwise.contract.models import Model
from cutwise.decision.batch import Batch
from cutwise.decision.problem import THREE_EVENTS, Problem
from cutwise.tables.options import ReadingOptions

_ROWS = ("observations", "values", "labels", "weights", "features")


def _without_rows(request: type[Model]) -> Any:
    fields: dict[str, Any] = {
        name: (field.annotation, field) for name, field in request.model_fields.items() if name not in _ROWS
    }
    return create_model(f"{request.__name__}Fields", __base__=Model, **fields)


def _example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


_BatchFields: Any = _without_rows(Batch)


class Measured(ReadingOptions):
    features: Names | None = None
    """The columns of measurements; repeat the field for each. Default: the problem's features or, failing those, the
    file's only other column."""

    def request_fields(self, request: type[Model]) -> dict[str, Any]:
        """The fields that were given, and that the JSON request has too."""
        return {name: getattr(self, name) for name in self.model_fields_set & request.model_fields.keys() - {*_ROWS}}


class _WithProblem(Model):
    problem: Problem
    """The problem whose rule is used, as JSON text."""


class StoredClassifyForm(_BatchFields, Measured):  # type: ignore[misc]
    """Which columns to classify."""

    model_config = _example(features=["reading"])

    stake: Name | None = None
    """The column with the amount at stake in each row, in place of `stakes`."""


class ClassifyForm(StoredClassifyForm, _WithProblem):
    """A problem, and which columns to classify with it."""

    model_config = _example(problem=THREE_EVENTS, features=["reading"])
