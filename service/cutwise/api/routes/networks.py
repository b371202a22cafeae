"""Solving and querying decision networks."""

from cutwise.api.declare import post
from cutwise.networks.query import query_network
from cutwise.networks.solve import solve_network

ROUTES = [
    post("/v1/networks/solve", solve_network, name="solve_network", tag="Networks", summary="Find the best policies"),
    post(
        "/v1/networks/query", query_network, name="query_network", tag="Networks", summary="Find beliefs in a network"
    ),
]
