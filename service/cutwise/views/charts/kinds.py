"""The names of the charts and their formats, apart from the rest so that the command line can list them quickly."""

from typing import Literal

Kind = Literal[
    "densities",
    "posteriors",
    "utility",
    "roc",
    "roc_curves",
    "decision_curve",
    "sensitivity",
    "boundary",
    "stakes",
    "network",
    "grade_efficiency",
]
Format = Literal["vega-lite", "svg", "png", "pdf"]
