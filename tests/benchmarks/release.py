"""An earlier release, installed beside this checkout, to be measured in the same run."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.cluster import cache_without_models
from tests.support.nats import nats_binary
from tests.support.product import Product

COMMIT = "7eef67c"
ROOT = Path(__file__).parents[2]


class Release:
    def __init__(self, folder):
        self.tree, self.cache = folder / "release", folder / "release-cache"
        self.python = self.tree / ".venv" / "bin" / "python"
        if self.cache.exists():
            return
        self.tree.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=self.tree, check=True)
        uv = [ROOT / ".tools" / "bin" / "uv", "sync", "--frozen", "-q", "-p", sys.executable]
        subprocess.run(uv, cwd=self.tree, check=True)
        (cache_without_models(self.cache) / "broker").symlink_to(nats_binary().path.parent)

    @contextmanager
    def running(self, folder):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            product = Product(scratch, MEMWARDEN_CACHE_DIR=self.cache, PYTHONPATH="")
            product.command = [self.python, "-P", *product.command[1:]]
            try:
                product.start()
                yield product
            finally:
                product.stop()

    def call(self, module, function, *arguments, **options):
        """A function of its own benchmarks. What goes in and what comes out are JSON."""
        program = (
            f"import json, sys, {module} as module; arguments, options = json.load(sys.stdin); "
            f"print(json.dumps(module.{function}(*arguments, **options)))"
        )
        env = os.environ | {"MEMWARDEN_CACHE_DIR": str(self.cache), "PYTHONPATH": ""}
        given = json.dumps([arguments, options]).encode()
        command = [self.python, "-c", program]
        return json.loads(subprocess.check_output(command, input=given, cwd=self.tree, env=env))
