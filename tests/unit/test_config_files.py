import codecs
import json
import stat
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memwarden.errors import InvalidInput
from memwarden_services.cli.agents import config_file
from memwarden_services.cli.agents.config_file import ConfigFile
from memwarden_services.cli.agents.hosts import host_named

ENTRY = {"command": "/opt/my tools/memwarden", "args": ["mcp"], "env": {"MEMWARDEN_TOKEN": "t"}}
HOOK = {"type": "command", "command": "'/opt/my tools/memwarden' hook", "timeout": 10}
OTHER = (
    '{\n\t"theme": "dunkel – 夜",\n\t"mcpServers": {\n\t\t"files": {"url": "http://x//y"}\n\t}\n}'
)
COMMENTED = """// mine
{
    /* "mcpServers": {}, */
    "note": "a } and a /* and a ,]",
    "big": 1.0e400,
    "mcpServers": {
        "files": {"args": ["a",],}  // keep me
    },
}
"""

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a"\\/*,]}é \n', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/", max_size=2), inner),
    max_leaves=8,
)


def merge(path, host="claude-desktop"):
    file = ConfigFile.read(path)
    host_named(host).add_server(file, [ENTRY["command"], *ENTRY["args"]], ENTRY["env"])
    return file.save(holds_secret=True)


def take_out(path, host, keep=()):
    file = ConfigFile.read(path)
    host_named(host).remove(file, list(keep))
    file.save(holds_secret=False)


def survives_in(original, changed):
    remaining = iter(changed)
    return all(each in remaining for each in original)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (OTHER.encode(), "utf-8"),
        (codecs.BOM_UTF8 + OTHER.replace("\n", "\r\n").encode(), "utf-8-sig"),
        (OTHER.encode("utf-16"), "utf-16"),
        (codecs.BOM_UTF16_BE + OTHER.encode("utf-16-be"), "utf-16"),
        (COMMENTED.encode(), "utf-8"),
        (b'{"a":1,"mcpServers":{"x":{}},"mcpServers":{}}', "utf-8"),
        (b'{"a":1 // last\n}', "utf-8"),
        (b"{}", "utf-8"),
    ],
)
def test_a_file_gains_the_server_and_loses_no_byte(tmp_path, content, encoding):
    path = tmp_path / "config.json"
    path.write_bytes(content)
    expected = config_file.parse(content.decode(encoding))
    expected.setdefault("mcpServers", {})["memwarden"] = ENTRY

    assert merge(path)
    written = path.read_bytes()
    assert config_file.parse(written.decode(encoding)) == expected
    assert survives_in(content, written)
    assert (b"\r\n" in content) == (written.count(b"\n") == written.count(b"\r\n"))
    assert not merge(path)
    take_out(
        path, "claude-desktop", host_named("claude-desktop").empty_parts(ConfigFile(path, content))
    )
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x"',
        '# mine\r\n[mcp_servers.files]\r\nargs = [\r\n  "a",\r\n]\r\n',
        '[mcp_servers.files]\ncommand = "f"\n\n# about the screen\n[tui]\nwide = true\n',
    ],
)
def test_a_toml_file_gains_a_table_and_loses_it_again(tmp_path, text):
    path = tmp_path / "config.toml"
    path.write_bytes(text.encode())
    assert (merge(path, "codex"), merge(path, "codex")) == (True, False)
    assert tomllib.loads(path.read_text())["mcp_servers"]["memwarden"] == ENTRY
    take_out(path, "codex")
    assert (path.read_bytes() if path.exists() else b"") == text.encode()


def test_a_table_that_its_host_rewrote_is_still_taken_out(tmp_path):
    path, rest = tmp_path / "config.toml", "\n# mine\n[tui]\nwide = true\n"
    ours = '[mcp_servers."memwarden"]\nargs = [\n"mcp"\n]\n\n[mcp_servers.memwarden.env]\nA = "b"\n'
    path.write_text(f"a = 1\n\n{ours}{rest}")
    take_out(path, "codex")
    assert path.read_text() == f"a = 1\n{rest}"


@pytest.mark.parametrize("content", [None, "", " \n", '{"mcpServers": null}'])
def test_a_missing_or_empty_file_is_filled_and_kept_private(tmp_path, content):
    path = tmp_path / "new folder" / "config.json"
    if content is not None:
        path.parent.mkdir()
        path.write_text(content)
    merge(path)
    assert json.loads(path.read_text()) == {"mcpServers": {"memwarden": ENTRY}}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n  "a": 1\n  "b": 2\n}', "line 3"),
        (b'{"mcpServers": {', "not valid JSON"),
        (b"{,}", "not valid JSON"),
        (b"[]", "not an object"),
        (b'{"mcpServers": ["x"]}', "mcpServers is not an object"),
        ('{"name": "José"}'.encode("cp1252"), "neither UTF-8 nor UTF-16"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(tmp_path, content, cause):
    path = tmp_path / "config.json"
    path.write_bytes(content)
    with pytest.raises(InvalidInput, match=cause):
        merge(path)
    assert path.read_bytes() == content


def test_a_link_into_dotfiles_stays_a_link(tmp_path):
    real, link = tmp_path / "dotfiles.json", tmp_path / "config.json"
    real.write_text(OTHER, encoding="utf-8")
    link.symlink_to(real)
    merge(link)
    assert link.is_symlink()
    assert "memwarden" in real.read_text(encoding="utf-8")


def test_our_hook_is_replaced_in_place_and_others_stay(tmp_path):
    theirs = {"type": "command", "command": "echo memwarden-hooks"}
    earlier = {"type": "command", "command": "/old/memwarden hook -w x"}
    group = {"matcher": "startup", "hooks": [theirs, earlier]}
    settings = {"hooks": {"SessionStart": [group], "UserPromptSubmit": [{"hooks": [theirs]}]}}
    settings["statusLine"] = theirs
    file = ConfigFile(tmp_path / "settings.json", json.dumps(settings).encode())

    for _ in range(2):
        host_named("claude-code").add_hooks(file, HOOK["command"], "memwarden statusline")
        hooks = json.loads(file.text)["hooks"]
        assert hooks["SessionStart"] == [{"matcher": "startup", "hooks": [theirs, HOOK]}]
        assert hooks["UserPromptSubmit"] == [{"hooks": [theirs]}, {"hooks": [HOOK]}]
        assert json.loads(file.text)["statusLine"] == theirs
    host_named("claude-code").remove(file, [])
    group["hooks"].remove(earlier)
    assert json.loads(file.text) == settings


@given(
    document=st.dictionaries(st.text("ab/", max_size=2), values),
    key=st.text("ab/", max_size=2),
    value=values,
    indent=st.sampled_from([None, 0, 2, "\t"]),
)
def test_putting_a_value_changes_that_value_only(document, key, value, indent):
    text = json.dumps({"inner": document, "z": 1}, indent=indent, ensure_ascii=False)
    changed = config_file.put(text, ["inner", key], value)
    assert json.loads(changed) == {"inner": document | {key: value}, "z": 1}
    if key not in document:
        assert config_file.remove(changed, ["inner", key]) == text
