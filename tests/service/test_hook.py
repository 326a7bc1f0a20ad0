import json
import os
import subprocess
import sys

import platformdirs
import pytest
from generated import fewer
from harness import FILE, PAY, POLICY, WEB, Link, entry, hints, posix_only
from hypothesis import given
from hypothesis import strategies as st
from payloads import HOSTS, call, edit, patch, payload, send

from resolver.delivery import sent_log

REQUIRED = entry("required", "services/*")
every_host = pytest.mark.parametrize("host", HOSTS)


@every_host
def test_a_hold_is_denied_every_time_with_its_action(mono, host):
    repo = mono({POLICY: REQUIRED})
    for _ in range(2):
        held = edit(repo, host, PAY)
        assert held.stop == "deny" and f"A maintainer can add services/pay/{FILE}" in held.reason


@every_host
def test_an_undeclared_gap_stops_no_edit(mono, host):
    free = edit(mono({POLICY: REQUIRED}), host, WEB)
    assert free.stop is None and {hint["decision"] for hint in hints(free.context)} == {"proceed"}


@every_host
def test_a_held_path_may_be_read(mono, host):
    assert send(mono({POLICY: REQUIRED}), host, "read", PAY).stop is None


def patched(repo, *lines, cwd="."):
    event = payload("codex", "before", repo.root / cwd, "x") | {"tool_input": {"command": patch(*lines)}}
    return call(repo, "codex", event)


def test_a_patch_is_read_from_where_it_is_applied(mono):
    assert patched(mono({POLICY: REQUIRED}), "*** Delete File: ../pay/src/a.ts\r", cwd="services/new").stop == "deny"


def test_a_fault_in_one_path_of_a_patch_loses_no_hold_on_another(mono):
    lines = ("*** Add File: /elsewhere/a", "*** Add File: a\0b", f"  *** Add File: {PAY}")
    assert patched(mono({POLICY: REQUIRED}), *lines).stop == "deny"


def test_many_holds_still_fit_the_cap(mono):
    many = patched(mono({POLICY: REQUIRED}), *(f"*** Add File: services/s{n}/a.ts" for n in range(200)))
    assert len(many.reason) <= 10_000 and "Recommended action" in many.reason and "More is held" in many.reason


@pytest.mark.parametrize(
    ("host", "fields"),
    [
        ("claude", {"tool_name": "NotebookEdit", "tool_input": {"notebook_path": "services/pay/a.ipynb"}}),
        ("claude", {"tool_input": {"file_path": "services\\pay\\a.ts", "content": "\ud800"}}),
        ("cursor", {"tool_name": "Delete", "tool_input": {"target_file": PAY}}),
        ("copilot", {"toolName": "create", "toolArgs": {"path": PAY}}),
        ("copilot", {"toolName": "apply_patch", "toolArgs": patch(f"*** Add File: {PAY}")}),
    ],
)
def test_other_documented_shapes_are_held_too(mono, host, fields):
    repo = mono({POLICY: REQUIRED})
    event = json.dumps(payload(host, "before", repo.root, WEB) | fields)
    assert call(repo, host, event.encode("utf-8-sig")).stop == "deny"


@pytest.mark.parametrize(("guest", "key"), [("cursor", "permission"), ("copilot", "permissionDecision")])
def test_a_host_that_runs_claudes_settings_gets_its_own_denial(mono, guest, key):
    repo = mono({POLICY: REQUIRED})
    assert call(repo, "claude", payload(guest, "before", repo.root, PAY)).raw[key] == "deny"


@every_host
def test_an_agent_cannot_clear_a_hold_by_writing_the_rule(mono, host):
    repo = mono({POLICY: REQUIRED})
    for path in (f"services/pay/{FILE}", POLICY):
        reply = send(repo, host, "before", path)
        assert (reply.stop, "memory propose" in reply.reason) in [("ask", False), ("deny", True)]
        assert (reply.stop == "ask") == (host in ("claude", "copilot"))


def test_the_policy_can_let_agents_edit_context(mono):
    assert send(mono({POLICY: 'hooks.context_edits = "allow"'}), "claude", "before", FILE).stop is None


@every_host
def test_a_broken_policy_warns_and_its_repair_is_never_denied(mono, host):
    repo = mono({POLICY: REQUIRED + "typo = 1"})
    for path in (PAY, POLICY):
        reply = send(repo, host, "before", path)
        assert reply.stop is None and f"{POLICY}:5" in reply.warning


@posix_only
@pytest.mark.parametrize("damage", ["bytes", "folder", "pipe", "link", "no home"])
def test_damaged_state_never_blocks_an_edit_and_never_loses_a_hold(mono, damage):
    repo = mono({POLICY: 'hooks.deliver = "before-edit"\n' + REQUIRED, f"apps/web/{FILE}": "RULE"})
    edit(repo, "claude", WEB)
    (state,) = repo.home.rglob("conversations/*/sent")
    state.unlink()
    {
        "bytes": lambda: state.write_bytes(bytes(range(256)) * 20_000),
        "folder": state.mkdir,
        "pipe": lambda: os.mkfifo(state),
        "link": lambda: state.symlink_to(repo.root / WEB),
        "no home": lambda: repo.env.update(HOME=str(repo.root / WEB)),  # a file: not even root can write below it
    }[damage]()
    first, retry = edit(repo, "claude", WEB), edit(repo, "claude", WEB)
    assert "RULE" in first.reason + first.context and retry.stop is None
    assert edit(repo, "claude", PAY).stop == "deny"
    assert repo.read(WEB) == "export {}\n"


_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "\0", "{", "/", "..", "Write", "PreToolUse"])
    | st.sampled_from(["PostToolUse", "AfterTool", "Bash", "Stop", "UserPromptSubmit", "SessionStart", "resume"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["file_path", "command"]), inner),
    max_leaves=3,
)
_KEYS = ["cwd", "session_id", "hook_event_name", "tool_name", "tool_input", "toolArgs", "workspace_roots", "source"]
_KEYS += ["prompt", "prompt_id", "transcript_path", "tool_response", "timestamp"]


@fewer
@given(st.sampled_from(HOSTS), st.binary(max_size=40) | st.dictionaries(st.sampled_from(_KEYS), _values, max_size=3))
def test_no_input_blocks_an_edit_or_is_a_bug(tmp_path_factory, host, noise):
    from harness import Repo

    folder = tmp_path_factory.mktemp("hook")
    event = noise if isinstance(noise, bytes) else payload(host, "before", folder, "a.ts") | noise
    reply = call(Repo(folder, folder / "home"), host, event)
    assert reply.stop is None and (reply.warning or not isinstance(noise, bytes))


@pytest.mark.parametrize("arguments", [(), ("vim",), ("--newer", "claude", "x")])
def test_wrong_usage_warns_and_exits_zero(mono, arguments):
    assert "rulewalk: " in mono().run("hook", *arguments, stdin="{}").stderr


@posix_only
def test_an_edit_through_a_link_is_judged_where_it_lands(mono):
    repo = mono({POLICY: REQUIRED, "apps/web/link.ts": Link(f"../../{PAY}")})
    assert edit(repo, "claude", "apps/web/link.ts").stop == "deny"


def test_state_lives_where_platformdirs_puts_a_cache(monkeypatch, tmp_path):
    assert os.path.dirname(sent_log.folder()) == platformdirs.user_cache_dir("rulewalk")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert os.path.dirname(sent_log.folder()) == platformdirs.user_cache_dir("rulewalk")


def test_a_hook_imports_nothing_slow_and_no_store_without_records(mono):
    repo = mono({POLICY: REQUIRED, FILE: "@memory:note", ".memory/note.md": "n", ".memory/other.md": "o"})
    edit(repo, "claude", WEB, session="warms the cache")
    script = "import sys; old = set(sys.modules); from resolver.cli import hook; hook.run(['claude'])"
    done = subprocess.run(
        [sys.executable, "-c", f"{script}; print(*set(sys.modules) - old, file=sys.stderr)"],
        input=json.dumps(payload("claude", "before", repo.root, WEB)),
        env=repo.env,
        capture_output=True,
        text=True,
        check=True,
    )
    slow = {"subprocess", "yaml", "jsonschema", "click", "sqlite3", "resolver.workspace.store"}
    slow |= {f"resolver.{name}" for name in ("cli.quick", "render.show", "render.manifest", "formats.ignore_lines")}
    assert "@memory:other" in done.stdout and slow.isdisjoint(done.stderr.split())


def write_of(repo, content):
    event = payload("claude", "before", repo.root, PAY)
    event["tool_input"]["content"] = content
    return event


def test_a_large_write_is_still_held(mono):
    repo = mono({POLICY: REQUIRED})
    assert call(repo, "claude", write_of(repo, "{}," * 4_000_000)).stop == "deny"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(lambda: [{}] * 250_000, "more than 500,000 values"), (lambda: "a" * (24 << 20), "larger than 24 MiB")],
    ids=["values", "bytes"],
)
def test_a_payload_past_a_limit_warns_and_the_edit_goes_on(mono, content, cause):
    repo = mono({POLICY: REQUIRED})
    reply = call(repo, "claude", write_of(repo, content()))
    assert reply.stop is None and cause in reply.warning


def test_a_call_that_needs_too_much_warns_and_the_edit_goes_on(mono):
    pages = {f"docs/{n}.md": f"Page {n} \U0001f600 " + "words " * 170_000 for n in range(70)}
    repo = mono({POLICY: REQUIRED, "AGENTS.md": "".join(f"@{name}\n" for name in pages)}).write(pages)
    reply = send(repo, "claude", "before", PAY)
    assert reply.stop is None and "than a hook may take" in reply.raw["systemMessage"]
