"""The model servers that the service is compared with, each with one worker and no access log."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.harness import Server, free_port, serving

MLSERVER_PATH = "/v2/models/events/infer"


def sklearn_route() -> AbstractContextManager[Server]:
    port = free_port()
    words = [sys.executable, "-m", "uvicorn", "benchmarks.peers.sklearn_route:app", "--no-access-log"]
    return serving([*words, "--port", str(port)], port, "/docs")


@contextmanager
def mlserver() -> Iterator[Server]:
    programs, port = _mlserver_environment(), free_port()
    ports = {"http_port": port, "grpc_port": free_port(), "metrics_port": free_port()}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False, "metrics_dir": name, **ports}
        settings["environments_dir"] = name
        model = {"name": "events", "implementation": "mlserver_sklearn.SKLearnModel", "parameters": {"uri": "m.joblib"}}
        (folder / "settings.json").write_text(json.dumps(settings))
        (folder / "model-settings.json").write_text(json.dumps(model))
        script = Path(__file__).with_name("sklearn_route.py")
        subprocess.run([programs / "python", script, folder / "m.joblib"], check=True)
        with serving([str(programs / "mlserver"), "start", name], port, "/v2/models/events/ready") as server:
            yield server


def mlserver_body(observations: list[float]) -> bytes:
    inputs = [{"name": "x", "shape": [len(observations), 1], "datatype": "FP64", "data": observations}]
    return json.dumps({"inputs": inputs, "outputs": [{"name": "predict_proba"}]}).encode()


def _mlserver_environment() -> Path:
    """MLServer pins old versions of FastAPI and more, so it gets an environment of its own, made once."""
    programs = user_cache_path("cutwise-benchmarks") / "mlserver" / "bin"
    if not (programs / "mlserver").exists():
        uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, programs.parent], check=True)
        packages = ["mlserver==1.7.1", "mlserver-sklearn==1.7.1", "httptools"]
        subprocess.run([uv, "pip", "install", "--quiet", "--python", programs / "python", *packages], check=True)
    return programs
