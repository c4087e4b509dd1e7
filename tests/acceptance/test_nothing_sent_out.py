"""The main job, with an empty home folder and only loopback, as the kernel sees it."""

import ipaddress
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memwarden.runtime.settings import Settings
from tests.support.product import COMMAND, environment

JOB = """
trap '{memwarden} down' EXIT
{memwarden} remember "I keep bees. I had tea this morning."
{memwarden} recall tea
"""
CALLS = "connect,sendto,sendmsg,sendmmsg,open,openat,creat,mkdir,mkdirat"
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"')
WRITTEN = re.compile(r'(?:mkdir(?:at)?|creat|open(?:at)?(?=.*O_(?:CREAT|WRONLY)))\(.*?"(/[^"]*)"')
# A new network namespace has only loopback, which starts out down.
RAISE_LOOPBACK = """
import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP))
os.execvp(sys.argv[1], sys.argv[1:])
"""


def without_network():
    """Where namespaces are not allowed the network stays, and attempts show all the same."""
    prefix = ["unshare", "--map-root-user", "--net", sys.executable, "-c", RAISE_LOOPBACK]
    allowed = shutil.which("unshare") and subprocess.call([*prefix, "true"]) == 0
    return prefix if allowed else []


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.usefixtures("product")  # which has filled the cache
def test_nothing_connects_elsewhere_or_writes_outside_the_data_and_cache_folders(tmp_path):
    home, data, trace = tmp_path / "home", tmp_path / "data", tmp_path / "trace"
    home.mkdir()
    cache = Settings().cache_dir
    # Nothing is inherited that could turn telemetry off in the product's place.
    given = environment(data, MEMWARDEN_CACHE_DIR=cache, HOME=home, PYTHONDONTWRITEBYTECODE=1)
    env = {name: v for name, v in given.items() if re.match("MEMWARDEN_|HOME$|PATH$|PYTHON", name)}
    env["MEMWARDEN_TOKEN"] = "the-token-of-this-new-folder"
    watching = ["strace", "-f", "--seccomp-bpf", "-e", f"trace={CALLS}", "-o", trace]
    job = ["sh", "-ec", JOB.format(memwarden=shlex.join(COMMAND))]

    done = subprocess.run(
        [*without_network(), *watching, *job],
        env=env,
        cwd=home,
        capture_output=True,
        text=True,
        check=False,
    )

    assert (done.returncode, done.stdout.count("I had tea")) == (0, 2), done
    calls = trace.read_text()
    reached = {(int(port), ipaddress.ip_address(host)) for port, host in ADDRESS.findall(calls)}
    assert int(env["MEMWARDEN_PORT"]) in {port for port, _ in reached}
    assert [(port, host) for port, host in reached if port == 53 or not host.is_loopback] == []
    written = {Path(path) for path in WRITTEN.findall(calls)}
    assert data / "ledger.db" in written
    ours = (data, cache, Path("/dev"), Path("/proc"))
    # Python's `tempfile` tries its folder with a file that it deletes at once.
    assert [p for p in written if p.exists() and not any(map(p.is_relative_to, ours))] == []
    assert list(home.iterdir()) == []
