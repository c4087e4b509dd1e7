"""Finding and fetching nats-server. The makers' release is served by a local stand-in."""

import hashlib
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from memwarden.errors import StartupError
from memwarden.hosting.nats_binary import Release, default_downloads, ensure_binary, find_binary
from tests.support.cluster import DEPLOY
from tests.support.nats import IMAGE, nats_binary
from tests.support.ports import free_port

NAME = "nats-server-v2.11.8-linux-amd64"


def program_stating(version, folder):
    folder.mkdir(parents=True)
    path = folder / "nats-server"
    path.write_text(f"#!/bin/sh\necho 'nats-server: v{version}'\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def published(tmp_path):
    folder = tmp_path / "site" / "v2.11.8"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def release(published):
    handler = partial(SimpleHTTPRequestHandler, directory=published.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Release(f"http://127.0.0.1:{server.server_port}", "v2.11.8", "linux-amd64")
        server.shutdown()


def publish(folder, program, member=f"{NAME}/nats-server"):
    archive = folder / f"{NAME}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as members:
        members.add(program, member)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    (folder / "SHA256SUMS").write_text(f"{'0' * 64}  {NAME}.zip\n{digest}  {archive.name}\n")
    return archive


def fetch(tmp_path, *downloads, **options):
    return ensure_binary(tmp_path / "cache", search_path="", downloads=downloads, **options)


def test_the_first_server_on_the_path_that_is_new_enough_is_taken(tmp_path):
    program_stating("2.8.4", tmp_path / "old")
    wanted = program_stating("2.10.27", tmp_path / "new")
    program_stating("2.11.8", tmp_path / "cache" / "broker")

    found = find_binary(tmp_path / "cache", search_path=f"{tmp_path}/old:{tmp_path}/new")

    assert (found.path, found.version) == (wanted, (2, 10, 27))


def test_a_release_is_fetched_once(tmp_path, published, release):
    publish(published, nats_binary().path)
    reports = []

    first = fetch(tmp_path, release, report=reports.append)

    assert first.version == nats_binary().version
    assert first.path.is_relative_to(tmp_path / "cache")
    assert fetch(tmp_path, release, report=reports.append) == first
    assert len(reports) == 1


def test_a_server_that_cannot_sync_gives_way_to_the_release(tmp_path, published, release):
    program_stating("2.9.10", tmp_path / "bin")
    publish(published, program_stating("2.11.8", tmp_path / "build"))
    where = {"cache_dir": tmp_path / "cache", "search_path": str(tmp_path / "bin")}

    assert ensure_binary(**where, downloads=[release]).version == (2, 11, 8)
    assert find_binary(**where).version == (2, 11, 8)
    assert isinstance(default_downloads()[0], Release)


@pytest.mark.parametrize(("offered", "used"), [("2.12.0", (2, 12, 0)), ("2.9.10", (2, 11, 8))])
def test_an_old_cached_server_is_updated_once(tmp_path, published, release, offered, used):
    program_stating("2.11.8", tmp_path / "cache" / "broker")
    publish(published, program_stating(offered, tmp_path / "build"))
    assert fetch(tmp_path, release).version == used
    assert fetch(tmp_path, release, report=pytest.fail).version == used


@pytest.mark.parametrize("name", ["Dockerfile", "compose.cluster.yaml"])
def test_what_is_deployed_is_the_release(name):
    assert IMAGE in (DEPLOY / name).read_text()


def test_the_next_origin_is_tried_when_one_is_down(tmp_path, published, release):
    publish(published, program_stating("2.11.8", tmp_path / "build"))
    down = Release(f"http://127.0.0.1:{free_port()}")
    assert fetch(tmp_path, down, release).version == (2, 11, 8)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda archive: archive.write_bytes(archive.read_bytes()[:-1]), "published checksum"),
        (lambda archive: archive.unlink(), "HTTP 404"),
        (lambda archive: (archive.parent / "SHA256SUMS").write_text(""), "no build for linux"),
        (lambda archive: publish(archive.parent, __file__, "README.md"), "holds no nats-server"),
        (lambda archive: publish(archive.parent, __file__), "does not run on this machine"),
    ],
)
def test_a_bad_release_is_refused_with_advice(tmp_path, published, release, spoil, cause):
    spoil(publish(published, program_stating("2.11.8", tmp_path / "build")))

    with pytest.raises(StartupError, match=f"(?s){cause}.*brew install.*MEMWARDEN_NATS_URL"):
        fetch(tmp_path, release)

    assert [path.name for path in (tmp_path / "cache" / "broker").iterdir()] == ["download.lock"]
