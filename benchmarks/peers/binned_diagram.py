"""A problem as a pyAgrum influence diagram, with the observation cut into bins."""

from typing import Any

import numpy as np
import pyagrum as gum

from benchmarks.peers.scipy_script import laws_and_priors, span

BINS = 10_000


def solve(problem: dict[str, Any]) -> dict[str, Any]:
    laws, priors = laws_and_priors(problem)
    edges = np.linspace(*span(laws), BINS + 1)
    diagram = gum.InfluenceDiagram()
    diagram.addChanceNode(gum.RangeVariable("truth", "", 0, len(laws) - 1))
    diagram.addChanceNode(gum.RangeVariable("reading", "", 0, BINS - 1))
    diagram.addDecisionNode(gum.RangeVariable("action", "", 0, len(laws) - 1))
    diagram.addUtilityNode(gum.RangeVariable("loss", "", 0, 0))
    for tail, head in (("truth", "reading"), ("reading", "action"), ("truth", "loss"), ("action", "loss")):
        diagram.addArc(tail, head)
    diagram.cpt("truth").fillWith(priors.tolist())
    diagram.cpt("reading").fillWith(np.diff([law.cdf(edges) for law in laws]).ravel().tolist())
    diagram.utility("loss").fillWith((np.eye(len(laws)) - 1).ravel().tolist())
    inference = gum.ShaferShenoyLIMIDInference(diagram)
    inference.makeInference()
    best = inference.optimalDecision("action").reorganize(["action", "reading"]).toarray().argmax(axis=1)
    return {"thresholds": edges[1:-1][np.diff(best) != 0].tolist(), "error_rate": -inference.MEU()["mean"]}
