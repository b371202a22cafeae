"""The fields that go with a file: those of the JSON request, with the names of columns in place of its rows."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from cutwise.contract.errors import InputError
from cutwise.contract.fields import Name, Names
from cutwise.contract.models import Model, examples, with_fields_of
from cutwise.decision.predict.batch import Batch
from cutwise.decision.problem import THREE_EVENTS
from cutwise.fitting.comparison.request import CompareRequest, refuse_options_of_fit
from cutwise.fitting.drift.detect import NewRows
from cutwise.fitting.evaluation.validate import TestSet, WithProblem
from cutwise.fitting.request import FitRequest
from cutwise.fitting.unlabelled.options import WITHOUT_LABELS
from cutwise.networks.serving.subject import WithSubject
from cutwise.tables.options import ReadingOptions
from cutwise.trades.tolerance import ToleranceRequest

_ROWS = ("observations", "values", "labels", "weights", "features", "segments", "clusters")


def _without_rows(request: type[Model]) -> Any:
    return with_fields_of(request, f"{request.__name__}Fields", request.model_fields.keys() - _ROWS)


_BatchFields: Any = _without_rows(Batch)
_FitFields: Any = _without_rows(FitRequest)
_CompareFields: Any = _without_rows(CompareRequest)
_TestFields: Any = _without_rows(TestSet)
_DriftFields: Any = _without_rows(NewRows)
_ToleranceFields: Any = with_fields_of(
    ToleranceRequest, "ToleranceFields", ToleranceRequest.model_fields.keys() - {"process", "sample_size", "readings"}
)


class FeatureColumns(ReadingOptions):
    features: Names | None = None
    """The columns of measurements; repeat the field for each. Default: the problem's features or, failing those, the
    file's only other column."""
    segment: Name | None = None
    """The column that names each row's segment."""

    def request_fields(self, request: type[Model]) -> dict[str, Any]:
        """The fields that were given, and that the JSON request has too."""
        return {name: getattr(self, name) for name in self.model_fields_set & request.model_fields.keys() - {*_ROWS}}


class LabelledColumns(FeatureColumns):
    label: Name
    """The column of true classes."""
    weight: Name | None = None
    """The column that says how many cases each row stands for."""
    cluster: Name | None = None
    """The column that names each row's patient, batch or other cluster, where several rows come from one."""
    stake: Name | None = None
    """The column with the amount at stake in each row, in place of `stakes`."""


class FitForm(_FitFields, LabelledColumns):  # type: ignore[misc]
    """Which columns to fit to, the model, and the terms of the decision."""

    model_config = examples({"label": "outcome", "features": ["reading"]})

    label: Name | None = None  # type: ignore[assignment]
    """The column of true classes. Without it, give `classes` from low readings to high and a family as `model`."""

    @model_validator(mode="after")
    def _names_the_classes(self) -> Self:
        if self.label is None and self.classes is None:
            raise InputError(f"Name the column of true classes in label. {WITHOUT_LABELS}", "label")
        return self


class CompareForm(_CompareFields, LabelledColumns):  # type: ignore[misc]
    """Which columns to compare, and the terms of the decision."""

    model_config = examples({"label": "outcome", "features": ["reading", "width"]})

    features: Names
    """The markers' columns, two or more; repeat the field for each."""
    stake: ClassVar[None] = None  # type: ignore[misc]
    segment: ClassVar[None] = None  # type: ignore[misc]

    @model_validator(mode="before")
    @classmethod
    def _has_no_other_options(cls, fields: Any) -> Any:
        return refuse_options_of_fit(fields, cls, FitForm)


class StoredValidateForm(_TestFields, LabelledColumns):  # type: ignore[misc]
    """Which columns hold the test set."""

    model_config = examples({"label": "outcome", "features": ["reading"]})


class ValidateForm(StoredValidateForm, WithProblem):
    """A problem, and which columns hold its test set."""

    model_config = examples({"problem": THREE_EVENTS, "label": "outcome", "features": ["reading"]})


class StoredDriftForm(_DriftFields, FeatureColumns):  # type: ignore[misc]
    """Which columns hold the recent observations."""

    model_config = examples({"features": ["reading"]})


class DriftForm(StoredDriftForm, WithProblem):
    """A problem, and which columns hold its recent observations."""

    model_config = examples({"problem": THREE_EVENTS, "features": ["reading"]})


class ToleranceForm(_ToleranceFields, FeatureColumns):  # type: ignore[misc]
    """Which column holds the readings, the specification and the gauge's noise."""

    model_config = examples({"features": ["reading"], "specification": {"lower": 0.5, "upper": 6}, "noise_sd": 0.1})

    features: Annotated[Names, Field(max_length=1)] | None = None
    """The column of readings. Default: the file's only column."""
    segment: ClassVar[None] = None  # type: ignore[misc]


class StoredClassifyForm(_BatchFields, FeatureColumns):  # type: ignore[misc]
    """Which columns to classify."""

    model_config = examples({"features": ["reading"]})

    stake: Name | None = None
    """The column with the amount at stake in each row, in place of `stakes`."""
    format: Literal["csv", "xlsx"] | None = None
    """What a workbook or a text file comes back as. Default: `csv`. With `xlsx`, an xlsx workbook keeps all it held."""


class RecordedClassifyForm(StoredClassifyForm):
    """Which columns to classify, and which holds the ids."""

    id: Name | None = None
    """The column with your own name for each case. With it, the decisions are recorded before the answer is sent."""


class ClassifyForm(StoredClassifyForm, WithSubject):
    """A problem or a network, and which columns to classify with it."""

    model_config = examples({"problem": THREE_EVENTS, "features": ["reading"]})
