"""What the README says that memwarden runs on."""

import os
import sqlite3
import subprocess
import tomllib
from pathlib import Path

import pytest

from memwarden.errors import StartupError
from memwarden_services.launcher.core import open_ledger

ROOT = Path(__file__).parent.parent.parent
UV = ROOT / ".tools" / "bin" / "uv"
LINUX = ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28"]
MACS = ["x86_64-apple-darwin", "aarch64-apple-darwin"]
NAMED = [
    *((each, python, "13.0") for each in LINUX + MACS for python in ("3.11", "3.12", "3.13")),
    *((each, "3.14", "14.0") for each in [*LINUX, "aarch64-apple-darwin"]),
]
PURE_PYTHON_SOURCES = {"nkeys"}


@pytest.fixture(scope="module")
def lock(tmp_path_factory):
    """Without the source distributions that would need a compiler."""
    path = tmp_path_factory.mktemp("lock") / "pylock.toml"
    export = [UV, "export", "--frozen", "--no-emit-project", "--format=pylock.toml"]
    text = subprocess.run(export, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    packages = tomllib.loads(text)["packages"]
    sources = {
        p["sdist"]["url"] for p in packages if "sdist" in p and p["name"] not in PURE_PYTHON_SOURCES
    }
    kept = (line for line in text.splitlines() if not any(url in line for url in sources))
    path.write_text("\n".join(kept))
    return path


@pytest.mark.parametrize(("platform", "python", "macos"), NAMED)
def test_the_lock_has_wheels_for(lock, platform, python, macos):
    install = [UV, "pip", "install", "--dry-run", "--offline", "--target", lock.parent / "nothing"]
    result = subprocess.run(
        [*install, "-r", lock, "--python-version", python, "--python-platform", platform],
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos, "UV_PYTHON_DOWNLOADS": "never"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, "+ onnxruntime" in result.stderr) == (0, True), result.stderr


async def test_an_old_sqlite_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StartupError, match=r"needs SQLite 3\.37"):
        async with open_ledger(tmp_path / "ledger.db"):
            pass


def test_no_query_uses_what_sqlite_gained_after_3_37():
    later = ("->>", "unixepoch(", "RIGHT JOIN", "FULL JOIN", "DISTINCT FROM", "jsonb", "concat_ws(")
    files = [*ROOT.glob("shared/memwarden/**/*.*"), *ROOT.glob("services/**/*.py")]
    sources = {file: file.read_text() for file in files if file.suffix in (".py", ".sql")}
    assert [(name, word) for name, text in sources.items() for word in later if word in text] == []


async def test_a_commit_reaches_the_disk_on_macos_too(desk):
    setting = await desk.ledger.maintain(lambda db: db.execute("PRAGMA fullfsync").fetchone())
    assert setting == (1,)
