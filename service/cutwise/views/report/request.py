"""What to report on: another operation's request or form, and which operation that is."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from cutwise.contract.errors import InputError
from cutwise.contract.fields import Name, Positive
from cutwise.contract.models import Model, Range, examples, with_fields_of
from cutwise.decision.problem import INSPECTION, Problem
from cutwise.fitting.comparison.request import CompareRequest
from cutwise.fitting.estimators.registry import ESTIMATORS
from cutwise.fitting.request import FitRequest
from cutwise.network_files.read import NetworkFileOptions
from cutwise.networks.model.network import Network
from cutwise.tables.forms import FitForm
from cutwise.tables.sieves.form import SieveForm
from cutwise.trades.separation.trial import Trial
from cutwise.trades.tolerance import SHAFTS, ToleranceRequest
from cutwise.views.report.kinds import ReportKind

# Of requests that share the most fields with the one given, the first is meant.
REQUESTS: dict[ReportKind, type[Model]] = {
    "solve": Problem,
    "fit": FitRequest,
    "compare": CompareRequest,
    "tolerance": ToleranceRequest,
    "separation": Trial,
    "network": Network,
}


class _Settings(Model):
    kind: ReportKind | None = None
    """Which operation to report on. Default: the one whose fields are given. Rows that both `fit` and `compare`
    take get the fit, with a section that compares its features."""
    title: Name | None = None
    """The page's heading. Default: what it is about."""


class ReportRequest(_Settings):
    """The fields of a request to `fit`, `compare`, `solve`, `tolerance`, `separation` or `networks/solve`, beside the
    report's own two."""

    model_config = ConfigDict(
        extra="allow", json_schema_extra={"examples": [INSPECTION | {"title": "Weld inspection"}, SHAFTS]}
    )

    @model_validator(mode="before")
    @classmethod
    def _from_a_model(cls, request: Any) -> Any:
        if not isinstance(request, BaseModel):
            return request
        fields = {name: getattr(request, name) for name in request.model_fields_set}
        return {"kind": "compare"} | fields if isinstance(request, CompareRequest) else fields

    @property
    def fields(self) -> dict[str, Any]:
        return self.model_extra or {}

    def operation(self) -> ReportKind:
        """Judged by all the fields, so that a misspelt one gets its own operation's error."""
        if self.kind:
            return self.kind
        given = {name for name, value in self.fields.items() if value is not None}
        shared = {kind: len(given & model.model_fields.keys()) for kind, model in REQUESTS.items()}
        if not any(shared.values()):
            raise InputError(
                "Send the request of the operation to report on, with its fields at the top: values and labels (fit, "
                "compare), classes (solve), specification (tolerance), edges (separation) or nodes (a network)."
            )
        kind = max(shared, key=shared.__getitem__)
        return fit_or_compare(self.fields) if kind == "fit" else kind


def fit_or_compare(fields: dict[str, Any]) -> ReportKind:
    """Only a comparison takes several features with a model of one."""
    features, model = fields.get("features"), fields.get("model")
    is_of_one = any(model == name != "auto" and not each.multivariate for name, each in ESTIMATORS.items())
    return "compare" if is_of_one and isinstance(features, list) and len(features) > 1 else "fit"


_FitFields: Any = with_fields_of(FitForm, "ReportFitFields", FitForm.model_fields)
_SieveFields: Any = with_fields_of(SieveForm, "ReportSieveFields", SieveForm.model_fields)


class ReportForm(_FitFields, _SieveFields, NetworkFileOptions, _Settings):  # type: ignore[misc]
    """The fields that go with the file for `fit`, `compare`, `tolerance`, `separation` or `networks/read`."""

    model_config = examples({"label": "outcome", "features": ["reading"]})

    specification: Range | None = None
    """For a tolerance: the true values that conform."""
    noise_sd: Positive | None = None
    """For a tolerance: the standard deviation of the gauge's error."""
    retest_cost: Positive | None = None
    """For a tolerance: what a second reading costs."""

    @property
    def fields(self) -> dict[str, Any]:
        """Without plain values at their default: a generated form sends those of every operation."""
        given = {name: getattr(self, name) for name in self.model_fields_set - _Settings.model_fields.keys()}
        return {
            name: value
            for name, value in given.items()
            if not (isinstance(value, str | int | float) and value == ReportForm.model_fields[name].default)
        }
