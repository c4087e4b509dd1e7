"""The supervisor, on small real processes."""

import os
import signal
import subprocess
import sys

import pytest

from memwarden.errors import StartupError
from memwarden.runtime.folder import hold_lock, lock_holder
from memwarden_services.launcher.supervisor import Program, Supervisor
from tests.support.waiting import wait_until

# Holds a lock while it lives, so that a test can tell whether it does, and notes a polite stop.
RESIDENT = """
import pathlib, signal, sys, time
from memwarden.runtime.folder import hold_lock

folder, name, manner = pathlib.Path(sys.argv[1]), sys.argv[2], sys.argv[3]

def stop(*_):
    with (folder / "stopped").open("a") as file:
        file.write(name + " ")
    sys.exit()

signal.signal(signal.SIGTERM, signal.SIG_IGN if manner == "stubborn" else stop)
with hold_lock(folder / name, name):
    time.sleep(120)
"""

PARENT = """
import sys
from memwarden_services.launcher.supervisor import Program, Supervisor

with Supervisor(report=print) as supervisor:
    supervisor.start(Program("child", sys.argv[1:]))
    supervisor.run_until(lambda: False)
"""


def resident(folder, name, manner="polite", **options):
    return Program(name, [sys.executable, "-c", RESIDENT, str(folder), name, manner], **options)


def exiting(status):
    return Program("core", ["/bin/sh", "-c", f"exit {status}"])


@pytest.fixture
def reports():
    return []


@pytest.fixture
def supervisor(reports):
    with Supervisor(report=reports.append) as supervisor:
        yield supervisor


def test_a_killed_child_is_started_again(supervisor, reports, tmp_path):
    supervisor.start(resident(tmp_path, "core"))
    first = wait_until(lambda: lock_holder(tmp_path / "core"), "the child")

    os.kill(first, signal.SIGKILL)
    supervisor.run_until(lambda: lock_holder(tmp_path / "core") not in (None, first))

    assert supervisor.pids == {"core": lock_holder(tmp_path / "core")}
    assert reports == ["core was killed by signal 9; starting it again in 0.2 s."]


def test_a_startup_error_before_readiness_is_not_retried(supervisor, reports):
    supervisor.start(exiting(2))
    with pytest.raises(StartupError, match="core exited with status 2"):
        supervisor.run_until(lambda: False)
    assert reports == []


def test_a_child_that_keeps_crashing_before_readiness_ends_the_start(supervisor, reports):
    supervisor.start(exiting(1))
    with pytest.raises(StartupError, match="core exited with status 1"):
        supervisor.run_until(lambda: False)
    assert [report.split()[-2] for report in reports] == ["0.2", "0.4", "0.8"]


def test_after_readiness_even_a_startup_error_is_retried(supervisor, reports):
    supervisor.ready = True
    supervisor.start(exiting(2))
    supervisor.run_until(lambda: len(reports) == 2)
    assert reports[-1] == "core exited with status 2; starting it again in 0.4 s."


def test_a_missing_program_is_named(supervisor, tmp_path):
    with pytest.raises(StartupError, match=r"broker could not be run.*absent"):
        supervisor.start(Program("broker", [str(tmp_path / "absent")]))


def test_tiers_stop_in_reverse_order(supervisor, tmp_path):
    for name in ("broker", "core", "worker"):
        supervisor.start(resident(tmp_path, name))
        wait_until(lambda name=name: lock_holder(tmp_path / name), name)

    supervisor.stop()

    assert (tmp_path / "stopped").read_text().split() == ["worker", "core", "broker"]


def test_a_child_that_ignores_the_request_is_killed(tmp_path):
    with Supervisor(report=print, grace=0.1) as supervisor:
        supervisor.start(resident(tmp_path, "core", "stubborn"))
        wait_until(lambda: lock_holder(tmp_path / "core"), "the child")
    assert lock_holder(tmp_path / "core") is None


def test_a_worker_is_niced(supervisor, tmp_path):
    supervisor.start(resident(tmp_path, "worker", niceness=5))
    expected = min(19, os.getpriority(os.PRIO_PROCESS, 0) + 5)
    assert os.getpriority(os.PRIO_PROCESS, supervisor.pids["worker"]) == expected


def test_descendants_die_with_a_parent_that_is_killed_outright(tmp_path):
    grandchild = resident(tmp_path, "grandchild", "stubborn").command
    child = ["/bin/sh", "-c", '"$@" & wait', "sh", *grandchild]
    with subprocess.Popen([sys.executable, "-c", PARENT, *child]) as parent:
        try:
            wait_until(lambda: lock_holder(tmp_path / "grandchild"), "the grandchild")
        finally:
            parent.kill()

    with hold_lock(tmp_path / "grandchild", "the grandchild's lock", patience=30):
        assert lock_holder(tmp_path / "grandchild") == os.getpid()


def test_a_held_lock_names_the_thing_and_its_holder(supervisor, tmp_path):
    supervisor.start(resident(tmp_path, "core"))
    pid = wait_until(lambda: lock_holder(tmp_path / "core"), "the child")
    with (
        pytest.raises(StartupError, match=rf"The ledger is in use .*\(pid {pid}\)"),
        hold_lock(tmp_path / "core", "the ledger", patience=0),
    ):
        pass
