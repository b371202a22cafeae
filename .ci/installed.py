"""Use an installed cutwise as a newcomer would: the command, the function, the server, its pages and its store."""

import json
import subprocess
import sys
from pathlib import Path

import cutwise

CHECKOUT = Path(__file__).parents[1]
EXAMPLE = CHECKOUT / "examples" / "three-events.json"
COMMAND = Path(sys.executable).with_name("cutwise")

assert Path(cutwise.__file__).is_relative_to(sys.prefix), f"cutwise came from {cutwise.__file__}"
subprocess.run([COMMAND, "solve", EXAMPLE], check=True)
assert round(1 - cutwise.solve(json.loads(EXAMPLE.read_bytes())).error_rate, 6) == 0.805189

sys.path.append(str(CHECKOUT))
from benchmarks.harness import cutwise_server  # noqa: E402

with cutwise_server() as server:
    for page in ("/", "/docs", "/openapi.json"):
        server.request("GET", page)
    server.request("PUT", "/v1/classifiers/events", EXAMPLE.read_bytes())
    answer = json.loads(server.post("/v1/classifiers/events/classify", b'{"observations": [2, 5, 8]}'))
    assert answer["actions"] == ["e1", "e2", "e3"], answer
