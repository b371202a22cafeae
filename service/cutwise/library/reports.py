"""Reports. They run every other operation, which a chart need not import."""

from __future__ import annotations

from cutwise.contract.arguments import Fields
from cutwise.contract.models import Model
from cutwise.library.operation import operation
from cutwise.views.report import report as reporting
from cutwise.views.report.kinds import ReportKind
from cutwise.views.report.page import Report
from cutwise.views.report.request import ReportRequest


@operation(reporting.report)
def report(
    request: ReportRequest | Model | Fields, *, kind: ReportKind | None = None, title: str | None = None
) -> Report:
    """Run the request of `fit`, `compare`, `solve`, `tolerance`, `separation` or `solve_network`, and write it up.

    Returns:
        The text of one self-contained HTML page.

    Example:
        >>> page = cutwise.report({"values": [1, 2, 7, 8], "labels": ["low", "low", "high", "high"]}, title="Sizes")
        >>> "<h1>Sizes</h1>" in page
        True
    """
