"""`cutwise networks read`."""

import json
from argparse import Namespace

import cutwise
from cutwise.cli.command import JSON, NETWORK_FILES, Argument, command, print_json
from cutwise.cli.requests import read_network_file


@command(
    "networks read",
    Argument("file", metavar="FILE", help=NETWORK_FILES),
    Argument("--equations", choices=["use", "ignore"], default="use", help="ignore keeps a Netica node's bins"),
    JSON,
)
def read(given: Namespace) -> None:
    """Write the network in a Netica, GeNIe or XMLBIF file as JSON."""
    if given.json:
        print_json(cutwise.read_network(given.file, equations=given.equations))
    else:
        nodes = read_network_file(given.file, equations=given.equations)["nodes"]
        print('{"nodes": [', ",\n".join(f"  {json.dumps(node)}" for node in nodes), "]}", sep="\n")
