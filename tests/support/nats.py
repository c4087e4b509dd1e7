"""Real NATS servers with JetStream, for tests."""

import functools
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

from memwarden.hosting.nats_binary import AptPackage, Release, ensure_binary
from memwarden.hosting.nats_server import broker_answers
from memwarden.runtime.settings import Settings
from tests.support.ports import free_port

IMAGE = f"nats:{Release.version[1:]}"


@functools.cache
def nats_binary():
    """The machine's server or the distribution's: tests never call the makers' download host."""
    return ensure_binary(Settings().cache_dir, downloads=[AptPackage()])


@functools.cache
def docker_answers():
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False


class LocalServer:
    def __init__(self, folder, configuration=""):
        self.port = free_port()
        self.configuration = folder / f"nats-{self.port}.conf"
        self.configuration.write_text(f"port: {self.port}\n{configuration}")
        self.url = f"nats://127.0.0.1:{self.port}"
        self.store = folder / f"nats-{self.port}"
        self.log = folder / f"nats-{self.port}.log"
        self.process = None

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        """Start on the same port and store as before, and return once clients are served."""
        if self.running:
            return
        options = ["-js", "-a", "127.0.0.1", "-c", self.configuration, "-sd", self.store]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen([nats_binary().path, *options], stderr=log)
        while not broker_answers(self.port):
            assert self.running, self.log.read_text()
            time.sleep(0.01)

    def kill(self):
        """As `kill -9`."""
        if self.running:
            self.process.kill()
            self.process.wait()

    def wipe(self):
        """Lose every stream. A server that was running comes back empty; a killed one stays so."""
        was_running = self.running
        self.kill()
        shutil.rmtree(self.store, ignore_errors=True)
        if was_running:
            self.start()


@contextmanager
def local_nats_server(tmp_path, configuration=""):
    """A server that the test can kill, wipe and start again."""
    server = LocalServer(tmp_path, configuration)
    try:
        server.start()
        yield server
    finally:
        server.kill()


@contextmanager
def nats_server(tmp_path):
    """A server with a `.url`: in a container where Docker answers, else the local binary."""
    if not docker_answers():
        with local_nats_server(tmp_path) as server:
            yield server
        return
    from testcontainers.community.nats import NatsContainer

    with NatsContainer(IMAGE, jetstream=True) as container:
        yield SimpleNamespace(url=container.nats_uri())
