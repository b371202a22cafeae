"""Acceptance limits for a noisy gauge."""

from cutwise.api.declare import post
from cutwise.trades.tolerance import tolerance

ROUTES = [post("/v1/tolerance", tolerance, name="tolerance", tag="Tolerance", summary="Find acceptance limits")]
