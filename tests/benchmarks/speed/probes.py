"""Time single operations against a running product."""

import http.client
import json
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

import numpy as np

from tests.support.product import Product


class Probe:
    """One kept-alive connection through the plainest client, so that the server is timed."""

    def __init__(self, product, workspace="default"):
        self._connection = http.client.HTTPConnection(urlsplit(product.url).netloc)
        self._headers = {
            "Authorization": f"Bearer {product.token}",
            "Content-Type": "application/json",
        }
        self._workspace = workspace

    def call(self, method, path, body=None, *, parse=True):
        """Returns the seconds that it took, and the answer."""
        address = f"{path}{'&' if '?' in path else '?'}workspace={self._workspace}"
        payload = json.dumps(body).encode() if body else None
        began = time.perf_counter()
        self._connection.request(method, address, payload, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        took = time.perf_counter() - began
        assert response.status < 300, answer
        return took, json.loads(answer) if parse else answer

    def search(self, query):
        return self.call("GET", f"/api/search?q={quote(query)}")[0]

    def submit(self, body):
        """Seconds to the acknowledgement, seconds until it is done, and its proposals."""
        acknowledged, answer = self.call("POST", "/api/ingest", body)
        waited, answer = self.call("GET", f"/api/ingests/{answer['ingest']['id']}?wait=60")
        return acknowledged, acknowledged + waited, answer["ingest"]["proposals"]

    def round(self, text, query):
        """What a person does: say something, see it queued, decide it, and search."""
        acknowledged, queued, proposals = self.submit(
            {"claims": [{"text": text, "confidence": 0.9}]}
        )
        times = {"acknowledge": acknowledged, "queue": queued}
        if proposals and proposals[0]["status"] == "PENDING":
            path = f"/api/mrq/proposals/{proposals[0]['id']}/approve"
            times["decide"] = self.call("POST", path)[0]
        # A person does not search in the very millisecond in which their decision is answered.
        time.sleep(0.02)
        return times | {"search": self.search(query)}


def percentile(rounds, name, share):
    return float(np.percentile([each[name] for each in rounds if name in each], share))


def memory_of(product):
    """Bytes in all processes together, with each shared page counted once."""
    lines = (
        line
        for pid in (product.process.pid, *product.pids.values())
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    )
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) * 1024


@contextmanager
def product_on(ledger, folder):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        product = Product(scratch, MEMWARDEN_UPKEEP_HOURS=0)
        product.data_dir.mkdir()
        if ledger:
            shutil.copy(ledger, product.data_dir / "ledger.db")
        try:
            product.start()
            yield product
        finally:
            product.stop()


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began
