"""Three NATS nodes on deploy/'s own configuration, and memwarden's processes against them."""

import json
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import nats
import yaml

from memwarden.hosting.nats_server import broker_answers
from memwarden.runtime.settings import Settings
from tests.support.nats import nats_binary
from tests.support.ports import free_port
from tests.support.product import COMMAND, Product, environment
from tests.support.waiting import wait_until

DEPLOY = Path(__file__).parent.parent.parent / "deploy"
SERVICES = yaml.safe_load((DEPLOY / "compose.cluster.yaml").read_text())["services"]


@contextmanager
def process(command, env, log_file):
    with log_file.open("ab") as log:
        started = subprocess.Popen(command, env=env, stdout=log, stderr=log)
    try:
        yield started
    finally:
        started.kill()
        started.wait()


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        subprocess.run([DEPLOY / "make-secrets.sh", folder], check=True, capture_output=True)
        self.passwords = dict(line.split("=") for line in (folder / ".env").read_text().split())
        self.ca = folder / "tls" / "ca.pem"
        self.ports = {f"nats-{n}": (free_port(), free_port()) for n in (1, 2, 3)}
        self.urls = [f"tls://127.0.0.1:{port}" for port, _ in self.ports.values()]
        self.nodes = {}

    def start(self, stack):
        configuration = (DEPLOY / "nats.conf").read_text().replace("# include", "include")
        shutil.copy(DEPLOY / "nats-backends.conf", self.folder)
        if nats_binary().version < (2, 10):
            configuration = re.sub(r"sync_interval: \w+", "", configuration)
        path = self.folder / "nats.conf"
        path.write_text(configuration)
        for name in self.ports:
            log = self.folder / f"{name}.log"
            node = process([nats_binary().path, "--config", path], self._variables(name), log)
            self.nodes[name] = stack.enter_context(node)
        for name, (port, _) in self.ports.items():
            wait_until(lambda port=port: broker_answers(port), f"{name} to listen")

    def settings(self, user):
        return {
            "MEMWARDEN_NATS_URL": ",".join(self.urls),
            "MEMWARDEN_NATS_CA": self.ca,
            "MEMWARDEN_NATS_USER": user,
            "MEMWARDEN_NATS_PASSWORD": self.password(user),
            "MEMWARDEN_NATS_REPLICAS": 3,
        }

    def password(self, user):
        return self.passwords[f"NATS_{user.partition('-')[0].upper()}_PASSWORD"]

    async def connect(self, user, **options):
        tls = ssl.create_default_context(cafile=self.ca)
        login = {"user": user, "password": self.password(user)}
        return await nats.connect(self.urls, tls=tls, **login, **options)

    def _variables(self, name):
        port, route_port = self.ports[name]
        values = {
            "NATS_NAME": name,
            "NATS_LISTEN": f"127.0.0.1:{port}",
            "NATS_CLUSTER_LISTEN": f"127.0.0.1:{route_port}",
            "NATS_ROUTES": [f"nats://127.0.0.1:{each}" for _, each in self.ports.values()],
            "NATS_STORE": str(self.folder / name),
            "NATS_CA": str(self.ca),
            "NATS_CERT": str(self.ca.with_name("node.pem")),
            "NATS_KEY": str(self.ca.with_name("node.key")),
        }
        return self.passwords | {variable: json.dumps(value) for variable, value in values.items()}


class Served(Product):
    """A core started with `serve`, and workers whose data folder cannot exist."""

    def serve(self, stack, *workers, **worker_settings):
        core = process([*COMMAND, *SERVICES["core"]["command"]], self.env, self.log_file)
        self.process = stack.enter_context(core)
        stack.callback(self.http.close)
        self.workers = []
        for command in workers:
            self.add_worker(stack, command, **worker_settings)

    def add_worker(self, stack, command, **settings):
        env = environment("/dev/null/nowhere", **settings)
        self.workers.append(stack.enter_context(process(command, env, self.log_file)))
        return self.workers[-1]

    @property
    def pids(self):
        return {"core": self.process.pid}


def cache_without_models(folder):
    """It shares only the hub client's own folder, which spares the network."""
    downloads = Settings().cache_dir / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    folder.mkdir()
    (folder / "downloads").symlink_to(downloads)
    return folder


@contextmanager
def running_cluster(folder, *, workers=2):
    with ExitStack() as stack:
        cluster = Cluster(folder)
        cluster.start(stack)
        cache = {"MEMWARDEN_CACHE_DIR": cache_without_models(folder / "cache")}
        product = Served(folder, **cluster.settings("core"), **cache)
        commands = [[*COMMAND, *SERVICES[s]["command"]] for s in ("extractor", "classifier")]
        product.serve(stack, *commands * workers, **cluster.settings("worker"), **cache)
        product.wait_until_ready()
        everyone = {"extractor": workers, "classifier": workers}
        api = product.api()
        wait_until(
            lambda: api.get("/api/status")["workers"] == everyone, "all workers", timeout=200
        )
        yield cluster, product
