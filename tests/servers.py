"""Real servers for the tests: cutwise, a private PostgreSQL cluster, and PgBouncer."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest

import cutwise


def installed(*names):
    """The path of a program by any of its names. Without it the test is skipped, or in CI fails."""
    for name in names:
        if path := shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin"):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=30):
    """The first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return value


def environment(**settings):
    """This environment with only the given settings, as in `environment(api_key="k")`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CUTWISE_")}
    own = {f"CUTWISE_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | own | {"PYTHONPATH": str(Path(cutwise.__file__).parents[1])}


class Server:
    """`cutwise serve` in a process of its own, with its database, log and temporary files in `folder`."""

    def __init__(self, folder, scratch=None, **settings):
        self.port = settings.get("port") or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log, self.scratch = folder / "server.log", scratch or folder / "scratch"
        self.scratch.mkdir(exist_ok=True)
        settings = {"database_url": f"sqlite:///{folder}/cutwise.db", "port": self.port} | settings
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "cutwise", "serve"],
                env=environment(**settings) | {"TMPDIR": str(self.scratch)},
                stdout=log,
                stderr=log,
            )
        self.client = httpx2.Client(base_url=self.url, timeout=90, trust_env=False)

    def wait_until_up(self):
        def answers():
            assert self.process.poll() is None, self.log.read_text()
            try:
                return self.client.get("/healthz").is_success
            except httpx2.TransportError:
                return False

        eventually(answers, seconds=90)
        return self

    def stop(self):
        self.client.close()
        self.process.terminate()
        self.process.wait()


class Postgres:
    """A cluster made from the installed binaries, which refuse to run as root."""

    def __init__(self, binaries):
        self._binaries, self._user = binaries, "nobody" if os.geteuid() == 0 else None
        self._folder, self._port, self._databases = Path(tempfile.mkdtemp(prefix="cutwise-pg-")), free_port(), 0
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-D", "data", "-U", "cutwise", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    @staticmethod
    def binaries():
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        return found and Path(found).resolve().parent

    @property
    def socket_folder(self):
        return self._folder

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-w", "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-D", "data", "-w", "-m", mode)

    def remove(self):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def new_database(self):
        self._databases += 1
        name = f"test{self._databases}"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self._port), "-U", "cutwise", name)
        return f"postgresql://cutwise@127.0.0.1:{self._port}/{name}"

    def _run(self, program, *arguments):
        words = [self._binaries / program, *arguments]
        subprocess.run(words, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True)


@contextmanager
def pgbouncer(program, postgres_url):
    """The address of the same database, through three connections that clients share by the transaction."""
    target, port = urlsplit(postgres_url), free_port()
    with tempfile.TemporaryDirectory(prefix="cutwise-pgbouncer-") as folder:
        Path(folder).chmod(0o755)
        Path(folder, "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={target.port} user=cutwise\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        )
        process = subprocess.Popen([program, "-q", "ini"], cwd=folder, user="nobody" if os.geteuid() == 0 else None)
        try:
            eventually(lambda: is_listening(port))
            yield f"postgresql://cutwise@127.0.0.1:{port}{target.path}"
        finally:
            process.kill()
            process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def spooled(scratch):
    """The requests' folders in a server's temporary folder."""
    return [path for path in scratch.iterdir() if not path.name.endswith(("-lock", "-metrics"))]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")


def begin_post(client, path, body, length=None):
    """A socket on which a JSON POST has been sent, or only its start if `length` is more than the body's."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), timeout=30)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection
