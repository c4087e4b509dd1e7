"""Find a `nats-server` that is new enough, or fetch one from its makers or the distribution."""

import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from memwarden.errors import StartupError
from memwarden.runtime.folder import hold_lock

_APT_TIMEOUT_SECONDS = 180
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "arm7", "i686": "386"}

OLDEST_VERSION = (2, 9, 10)
FIRST_THAT_SYNCS = (2, 10, 0)
RELEASE = (2, 14, 6)

_NAME = "nats-server"
_DOWNLOAD_PATIENCE_SECONDS = 600
_HOW_TO_INSTALL = (
    "Install nats-server 2.9.10 or later on PATH: `brew install nats-server`, "
    "`sudo apt install nats-server`, or a release from "
    "https://github.com/nats-io/nats-server/releases. "
    "Or set MEMWARDEN_NATS_URL to a server with JetStream."
)


class DownloadFailed(Exception):
    """One origin gave no server; the next may."""


class Download(Protocol):
    @property
    def origin(self) -> str: ...

    def fetch(self, scratch: Path) -> Path:
        """Put the program somewhere under `scratch`, and return its path."""


def default_downloads() -> list[Download]:
    has_apt = shutil.which("apt-get") and shutil.which("dpkg-deb")
    return [Release(), AptPackage()] if has_apt else [Release()]


class AptPackage:
    """The distribution's package, verified by apt and unpacked without root."""

    origin = "the distribution's apt repository"

    def fetch(self, scratch: Path) -> Path:
        for folder in ("lists/partial", "cache/archives/partial"):
            (scratch / folder).mkdir(parents=True)
        apt_get = [
            "apt-get",
            "--quiet",
            f"--option=Dir::State::Lists={scratch / 'lists'}",
            f"--option=Dir::Cache={scratch / 'cache'}",
            "--option=Debug::NoLocking=1",
            "--option=Acquire::Languages=none",
        ]
        # One broken repository fails the update, though the one we need may have been read.
        _run([*apt_get, "update"], scratch, check=False)
        _run([*apt_get, "download", "nats-server"], scratch)
        for package in scratch.glob("*.deb"):
            _run(["dpkg-deb", "--extract", package.name, "unpacked"], scratch)
        for program in scratch.glob("unpacked/usr/*bin/nats-server"):
            return program
        raise DownloadFailed("the package holds no nats-server")


def _run(command: list[str], folder: Path, *, check: bool = True) -> None:
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_APT_TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DownloadFailed(f"{command[0]} took over {_APT_TIMEOUT_SECONDS} s") from None
    if check and result.returncode:
        last_line = result.stderr.strip().rpartition("\n")[2]
        raise DownloadFailed(last_line or f"{command[0]} failed")


def _this_platform() -> str:
    machine = platform.machine().lower()
    return f"{platform.system().lower()}-{_ARCHITECTURES.get(machine, machine)}"


@dataclass(frozen=True)
class Release:
    """The NATS makers' own build, checked against the checksums published with it."""

    origin: str = "https://github.com/nats-io/nats-server/releases/download"
    version: str = "v" + ".".join(map(str, RELEASE))
    platform: str = field(default_factory=_this_platform)

    def fetch(self, scratch: Path) -> Path:
        name = f"nats-server-{self.version}-{self.platform}"
        archive = self._verified(f"{name}.tar.gz")
        try:
            # One member is read by name, so no path in the archive decides where we write.
            with tarfile.open(fileobj=io.BytesIO(archive)) as members:
                member = members.extractfile(f"{name}/nats-server")
                content = member.read() if member else b""
        except (tarfile.TarError, KeyError) as error:
            raise DownloadFailed(f"{name}.tar.gz holds no nats-server") from error
        program = scratch / "nats-server"
        program.write_bytes(content)
        return program

    def _verified(self, name: str) -> bytes:
        rows = map(str.split, self._get("SHA256SUMS").decode(errors="replace").splitlines())
        expected = next((row[0] for row in rows if row[1:] == [name]), None)
        if expected is None:
            raise DownloadFailed(f"release {self.version} has no build for {self.platform}")
        content = self._get(name)
        if hashlib.sha256(content).hexdigest() != expected:
            raise DownloadFailed(f"{name} does not match its published checksum")
        return content

    def _get(self, name: str) -> bytes:
        import httpx

        try:
            answer = httpx.get(
                f"{self.origin}/{self.version}/{name}", follow_redirects=True, timeout=30
            )
        except httpx.HTTPError as error:
            raise DownloadFailed(f"{name}: {error}") from error
        if not answer.is_success:
            raise DownloadFailed(f"{name}: HTTP {answer.status_code}")
        return answer.content


@dataclass(frozen=True)
class Binary:
    path: Path
    version: tuple[int, ...]


def find_binary(cache_dir: Path, *, search_path: str | None = None) -> Binary | None:
    """The first server on PATH, in /usr/sbin or in the cache, by preference one that syncs."""
    if search_path is None:
        # Debian installs it in /usr/sbin, which is not on an ordinary user's PATH.
        search_path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
    folders = [*filter(None, search_path.split(os.pathsep)), str(_cached(cache_dir).parent)]
    programs = filter(None, (shutil.which(_NAME, path=folder) for folder in folders))
    usable = filter(None, (_usable(Path(program)) for program in programs))
    return min(usable, key=lambda binary: binary.version < FIRST_THAT_SYNCS, default=None)


def ensure_binary(
    cache_dir: Path,
    *,
    report: Callable[[str], None] = lambda _: None,
    search_path: str | None = None,
    downloads: Sequence[Download] | None = None,
) -> Binary:
    """Find a server, or fetch one into the cache. Raises StartupError saying what to install.

    A better one than is at hand is looked for once, so that a machine offline starts quickly.
    """
    target = _cached(cache_dir)
    looked = target.with_name(f"looked-for-{Release.version}")
    found = find_binary(cache_dir, search_path=search_path)
    wanted = RELEASE if found and found.path == target else FIRST_THAT_SYNCS
    if found and (found.version >= wanted or looked.exists()):
        return found
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StartupError(
            f"Cannot use {cache_dir} as the cache (MEMWARDEN_CACHE_DIR): {error.strerror}."
        ) from error
    lock = target.with_name("download.lock")
    with hold_lock(lock, "the download of nats-server", patience=_DOWNLOAD_PATIENCE_SECONDS):
        found = find_binary(cache_dir, search_path=search_path)
        if not (found and looked.exists()):
            origins = default_downloads() if downloads is None else downloads
            found = _fetch(target, origins, report, found)
            looked.touch()
        return found


def _cached(cache_dir: Path) -> Path:
    return cache_dir.absolute() / "broker" / _NAME


def _fetch(
    target: Path,
    downloads: Sequence[Download],
    report: Callable[[str], None],
    at_hand: Binary | None,
) -> Binary:
    failures = []
    for download in downloads:
        report(f"Fetching nats-server from {download.origin} (once).")
        try:
            return _install(download, target, at_hand.version if at_hand else ())
        except (DownloadFailed, OSError) as error:
            failures.append(f"  {download.origin}: {error}")
    if at_hand:
        report(f"Found no newer nats-server than {at_hand.path}, so that is used.")
        return at_hand
    raise StartupError(
        "\n".join(["Found no nats-server, and could not fetch one.", *failures, _HOW_TO_INSTALL])
    )


def _install(download: Download, target: Path, to_beat: tuple[int, ...]) -> Binary:
    """Only a whole, working program is ever moved to `target`."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        fetched = download.fetch(Path(scratch))
        fetched.chmod(0o755)
        binary = _usable(fetched)
        if binary is None or binary.version <= to_beat:
            raise DownloadFailed("its server is too old, or does not run on this machine")
        return Binary(fetched.replace(target), binary.version)


def _usable(path: Path) -> Binary | None:
    try:
        answer = subprocess.run([path, "--version"], capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    stated = re.search(rb"v(\d+)\.(\d+)\.(\d+)", answer.stdout)
    version = tuple(map(int, stated.groups())) if stated else ()
    return Binary(path, version) if version >= OLDEST_VERSION else None
