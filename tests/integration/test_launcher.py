"""What the launcher does before it starts any process, and how commands find an instance."""

import os
import socket

import pytest

from memwarden.errors import StartupError
from memwarden.ledger import tokens
from memwarden.runtime.folder import DataFolder, hold_lock
from memwarden.runtime.settings import Settings
from memwarden_services.launcher.background import ensure_running, for_service, service_url
from memwarden_services.launcher.core import _drop_unknown_tokens
from memwarden_services.launcher.instance import Instance, State, local_url
from memwarden_services.launcher.run import down, up
from memwarden_services.launcher.supervisor import environment_for, open_log, set_aside
from tests.support.ports import free_port


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture
def restored_umask():
    umask = os.umask(0o022)
    yield
    os.umask(umask)


@pytest.mark.parametrize("setting", ["port", "nats_port"])
def test_a_background_start_reports_the_port_in_use(tmp_path, taken_port, setting):
    settings = Settings(**{"data_dir": tmp_path, "port": free_port(), setting: taken_port})
    with pytest.raises(StartupError, match=f"port {taken_port}.*MEMWARDEN_{setting.upper()}"):
        ensure_running(settings)
    assert service_url(settings) is None


@pytest.mark.usefixtures("restored_umask")
def test_a_second_instance_is_told_the_folder_and_the_pid(tmp_path):
    instance = Instance(tmp_path)
    with hold_lock(instance.lock, "the data folder"):
        instance.record(State(os.getpid(), "http://127.0.0.1:1", ready=True))
        with pytest.raises(StartupError, match=f"{tmp_path} is in use .*pid {os.getpid()}"):
            up(Settings(data_dir=tmp_path, port=free_port()))
        assert instance.state().ready


def test_only_a_living_and_ready_instance_is_found(tmp_path):
    settings, instance, url = Settings(data_dir=tmp_path), Instance(tmp_path), "http://127.0.0.1:1"
    with hold_lock(instance.lock, "the data folder"):
        instance.record(State(os.getpid(), url))
        assert service_url(settings) is None
        instance.record(State(os.getpid(), url, ready=True))
        assert service_url(settings) == url
    assert service_url(settings) is None
    assert down(settings) is False


@pytest.mark.parametrize(
    ("token", "has_ledger", "passed_on"),
    [("chosen", False, True), ("chosen", True, False), ("mw_issued", False, False)],
)
def test_a_clients_token_does_not_become_the_reviewers(
    tmp_path, monkeypatch, token, has_ledger, passed_on
):
    monkeypatch.setenv("MEMWARDEN_TOKEN", token)
    if has_ledger:
        (tmp_path / "ledger.db").touch()
    environment = environment_for(for_service(Settings(data_dir=tmp_path)))
    assert environment.get("MEMWARDEN_TOKEN") == (token if passed_on else None)


def test_a_child_reads_the_same_settings(tmp_path, monkeypatch):
    settings = Settings(data_dir=tmp_path, policy="strict", llm_key="k", llm_timeout=1.5, port=9)
    for name, value in environment_for(settings).items():
        monkeypatch.setenv(name, value)
    assert Settings().model_dump() == settings.model_dump()


@pytest.mark.parametrize(
    ("host", "url"),
    [("0.0.0.0", "http://127.0.0.1:80"), ("::", "http://[::1]:80"), ("box", "http://box:80")],
)
def test_the_local_address_of_a_host(host, url):
    assert local_url(host, 80) == url


def test_a_large_log_is_set_aside_under_its_writer(tmp_path):
    path = tmp_path / "up.log"
    with open_log(path) as log:
        log.write("early\n")
        set_aside(path, above=3)
        log.write("late\n")
    assert (path.read_text(), (tmp_path / "up.log.1").read_text()) == ("late\n", "early\n")


async def test_a_shared_token_that_the_ledger_never_had_is_dropped_and_a_revoked_one_kept(
    desk, tmp_path
):
    folder, revoked = DataFolder(tmp_path), await desk.token("app")
    await desk.ledger.write(tokens.revoke, revoked.id, tokens.OWNER)
    folder.shared_token("app").write_text(revoked.token)
    folder.shared_token("agent").write_text(tokens.new_secret())
    await desk.ledger.read(_drop_unknown_tokens, folder)
    assert [path.name for path in tmp_path.glob("*.token")] == ["app.token"]
