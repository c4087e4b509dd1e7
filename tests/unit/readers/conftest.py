from datetime import UTC

import pytest

from memwarden.model.imports import ReadOptions
from memwarden_services.imports.readers import read_path
from tests.unit.readers.builders import Outcome, as_bytes


@pytest.fixture
def read(tmp_path):
    """Read content as an upload: stored under a meaningless name, with the user's name beside."""

    def read(content, name="upload", hint=None, zone=UTC, **options):
        path = tmp_path / "stored"
        path.write_bytes(as_bytes(content))
        return Outcome(
            list(read_path(path, name=name, hint=hint, zone=zone, options=ReadOptions(**options)))
        )

    return read
