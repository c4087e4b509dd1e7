"""The real product, started with `memwarden up`, and a caller of its HTTP API."""

import json
import os
import signal
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx

from memwarden_services.launcher.instance import Instance
from tests.support.nats import nats_binary
from tests.support.ports import free_port
from tests.support.waiting import wait_until

COMMAND = [sys.executable, "-m", "memwarden_services.cli"]


def environment(data_dir, **settings):
    """The machine's variables, less any of a developer's own instance."""
    nats_binary()  # or the first `up` would turn to the makers' download host
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("MEMWARDEN_") or name == "MEMWARDEN_CACHE_DIR"
    }
    own = {"MEMWARDEN_DATA_DIR": data_dir, "MEMWARDEN_PORT": free_port(), **settings}
    return inherited | {name: str(value) for name, value in own.items()}


class Product:
    command = COMMAND

    def __init__(self, folder, **settings):
        self.data_dir = Path(folder) / "data"
        self.log_file = Path(folder) / "up.log"
        self.env = environment(self.data_dir, **settings)
        self.url = f"http://127.0.0.1:{self.env['MEMWARDEN_PORT']}"
        self.http = httpx.Client(base_url=self.url, timeout=90)
        self.process = None

    def start(self, **settings):
        self.env |= {name: str(value) for name, value in settings.items()}
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, "up"], env=self.env, stdout=log, stderr=log
            )
        self.wait_until_ready()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)

    def is_ready(self, path="/readyz"):
        try:
            return self.http.get(path).is_success
        except httpx.TransportError:
            return False

    def wait_until_ready(self):
        def ready():
            assert self.process.poll() is None, self.log
            return self.is_ready() and self.pids

        wait_until(ready, "the product to be ready", timeout=280)

    @property
    def log(self):
        return self.log_file.read_text()

    @property
    def token(self):
        return (self.data_dir / "reviewer.token").read_text().strip()

    @property
    def pids(self):
        state = Instance(self.data_dir).state()
        return state.children if state else {}

    def kill(self, child, how=signal.SIGKILL):
        os.kill(self.pids[child], how)

    def api(self, workspace=None, token=None):
        return Api(self, workspace or f"w{uuid.uuid4().hex[:12]}", token or self.token)

    def run(self, *arguments, stdin="", **settings):
        """A command, as from a script: with no terminal."""
        env = self.env | {name: str(value) for name, value in settings.items()}
        return subprocess.run(
            [*COMMAND, *arguments],
            env=env,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )

    def files_holding(self, text):
        files = [self.log_file, *(path for path in self.data_dir.rglob("*") if path.is_file())]
        return [path.name for path in files if text.encode() in path.read_bytes()]


@contextmanager
def running_product(folder, **settings):
    product = Product(folder, **settings)
    try:
        product.start()
        yield product
    finally:
        product.stop()
        product.http.close()


class Api:
    """One token in one workspace. `request` returns the response; the rest insist on success."""

    def __init__(self, product, workspace, token):
        self.product = product
        self.workspace = workspace
        self.token = token

    def request(self, method, path, *, params=None, headers=None, **options):
        return self.product.http.request(
            method,
            path,
            params={"workspace": self.workspace, **(params or {})},
            headers={"Authorization": f"Bearer {self.token}", **(headers or {})},
            **options,
        )

    def call(self, method, path, /, body=None, **params):
        response = self.request(method, path, json=body, params=params)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json()

    def get(self, path, /, **params):
        return self.call("GET", path, **params)

    def post(self, path, body=None, **params):
        return self.call("POST", path, body, **params)

    def items(self, path, **params):
        """Every page of a list."""
        page = self.get(path, **params)
        found = page["items"]
        while page.get("next_cursor"):
            page = self.get(path, **params, cursor=page["next_cursor"])
            found += page["items"]
        return found

    def as_role(self, role, **fields):
        issued = self.post("/api/tokens", {"name": role, "role": role, **fields})
        return Api(self.product, self.workspace, issued["token"])

    def set_policy(self, policy):
        self.call("PATCH", f"/api/workspaces/{self.workspace}", {"policy": policy})

    def submit(self, text=None, **body):
        return self.post("/api/ingest", {"text": text, **body} if text else body)["ingest"]["id"]

    def finished(self, ingest_id):
        ingest = self.get(f"/api/ingests/{ingest_id}", wait=60)["ingest"]
        assert ingest["status"] in ("done", "failed"), ingest
        return ingest

    def ingest(self, text=None, **body):
        return self.finished(self.submit(text, **body))

    def propose(self, text, *, said_at=None, **claim):
        """One atomic claim, and the proposal that came of it."""
        (proposal,) = self.ingest(claims=[{"text": text, **claim}], said_at=said_at)["proposals"]
        return proposal

    def proposal(self, proposal_id):
        return self.get(f"/api/mrq/proposals/{proposal_id}")["proposal"]

    def decide(self, proposal, action, **body):
        return self.post(f"/api/mrq/proposals/{proposal['id']}/{action}", body or None)["decision"]

    def undo(self, decision_id):
        return self.post(f"/api/mrq/decisions/{decision_id}/undo")["decision"]

    def believe(self, text, **claim):
        """Propose and approve a claim. Returns its memory's id."""
        return self.decide(self.propose(text, **claim), "approve")["claim_id"]

    def pending(self):
        return self.items("/api/mrq/pending")

    def memories(self, **filters):
        return self.items("/api/memories", **filters)

    def texts(self, **filters):
        return sorted(memory["text"] for memory in self.memories(**filters))

    def events(self, event_type=None):
        return self.items("/api/audit", **({"type": event_type} if event_type else {}))

    @contextmanager
    def stream(self, path="/api/events", **headers):
        """The messages of an SSE stream, each as its parsed data."""
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        params = {"workspace": self.workspace}
        with self.product.http.stream("GET", path, params=params, headers=headers) as response:
            assert response.status_code == 200, response.read()
            lines = response.iter_lines()
            yield (json.loads(line[5:]) for line in lines if line.startswith("data:"))
