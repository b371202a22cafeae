"""The kinds of report, apart from the rest so that the command line can list them quickly."""

from typing import Literal

ReportKind = Literal["fit", "compare", "solve", "tolerance", "separation", "network"]
