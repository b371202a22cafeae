"""Charts and SQL."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

from cutwise.contract.arguments import Fields
from cutwise.contract.models import Range
from cutwise.decision.analysis.sensitivity import Variation
from cutwise.decision.problem import Problem
from cutwise.fitting.comparison.answer import RocCurve
from cutwise.library.operation import operation
from cutwise.networks.model.network import Network
from cutwise.trades.separation.trial import Trial
from cutwise.views.charts import chart as drawing
from cutwise.views.charts.kinds import Format, Kind
from cutwise.views.charts.request import ChartRequest
from cutwise.views.sql import export as exporting
from cutwise.views.sql.dialects import DialectName


class _ChartOptions(TypedDict, total=False):
    network: Network | Fields | None
    trial: Trial | Fields | None
    curves: Mapping[str, RocCurve | Fields] | None
    segment: str | None
    title: str | None
    width: int
    height: int
    x_range: Range | Fields | None
    y_range: Range | Fields | None
    weighted: bool | Literal["costs"] | None
    specification: Range | Fields | None
    positive: str | None
    probabilities: bool | None
    vary: Sequence[Variation | Fields] | None


_Request = Kind | ChartRequest | Fields
_Problem = Problem | Fields | None


@overload
def chart(
    kind: Kind, problem: _Problem = None, *, format: Literal["vega-lite"] = ..., **options: Unpack[_ChartOptions]
) -> dict[str, Any]: ...
@overload
def chart(
    kind: _Request, problem: _Problem = None, *, format: Literal["svg"], **options: Unpack[_ChartOptions]
) -> str: ...
@overload
def chart(
    kind: _Request, problem: _Problem = None, *, format: Literal["png", "pdf"], **options: Unpack[_ChartOptions]
) -> bytes: ...
@overload
def chart(
    kind: _Request, problem: _Problem = None, *, format: Format = ..., **options: Unpack[_ChartOptions]
) -> Any: ...
@operation(drawing.chart)
def chart(
    kind: Kind | ChartRequest | Fields,
    problem: Problem | Fields | None = None,
    *,
    network: Network | Fields | None = None,
    trial: Trial | Fields | None = None,
    curves: Mapping[str, RocCurve | Fields] | None = None,
    format: Format = "vega-lite",
    segment: str | None = None,
    title: str | None = None,
    width: int = 720,
    height: int = 380,
    x_range: Range | Fields | None = None,
    y_range: Range | Fields | None = None,
    weighted: bool | Literal["costs"] | None = None,
    specification: Range | Fields | None = None,
    positive: str | None = None,
    probabilities: bool | None = None,
    vary: Sequence[Variation | Fields] | None = None,
) -> Any:
    """Draw a `problem`'s rule, a `network` or a separator's `trial`.

    Returns:
        By `format`: a dict for `vega-lite`, text for `svg`, and bytes for `png` and `pdf`.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"]).problem
        >>> "vega-lite" in cutwise.chart("roc", problem)["$schema"]
        True
    """


@operation(exporting.export)
def export(
    problem: Problem | exporting.ExportRequest | Fields,
    *,
    dialect: DialectName = "duckdb",
    features: Sequence[str] | None = None,
    stake: str | None = None,
    segment: str | None = None,
) -> exporting.Export:
    """Write a problem's best rule as SQL, which names the same action as classifying does.

    Returns:
        One SQL `expression`.

    Example:
        >>> problem = cutwise.fit([1, 2, 7, 8], ["low", "low", "high", "high"]).problem
        >>> print(cutwise.export(problem, dialect="sqlite", features=["size"]).expression)  # doctest: +ELLIPSIS
        CASE ... WHEN CAST(`size` AS REAL) < 4.5 THEN 'low' ELSE 'high' END
    """
