import json
import os
import subprocess

import pytest
from harness import PROJECT, Link, posix_only
from payloads import HOSTS

from resolver import hosts
from resolver.hosts import settings

every_host = pytest.mark.parametrize("host", HOSTS)
released_hosts = pytest.mark.parametrize("host", [host for host in HOSTS if host != "opencode"])
CLAUDE = ".claude/settings.json"
THEIRS = """{
\t"permissions": {"allow": ["Bash(ls)", "é"], "n": 1.10},
\t"hooks": {
\t\t"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]
\t}
}"""


def test_the_doctor_fails_where_nothing_is_installed(mono):
    assert "none is installed" in mono().out("doctor", exit=1)


def test_a_dry_run_shows_the_change_and_makes_none(mono):
    repo = mono()
    assert "rulewalk hook claude" in repo.out("install", "claude", "--dry-run")
    assert not repo.git("status", "--porcelain")


@every_host
def test_install_adds_the_onboard_skill(mono, host):
    repo = mono()
    repo.run("install", host)
    assert any("onboard" in path and b"memory propose" in text for path, text in repo.snapshot().items())


@every_host
def test_a_second_install_changes_nothing(mono, host):
    repo = mono()
    repo.run("install", host, "--agents-md")
    installed = repo.snapshot()
    assert "Nothing to change" in repo.out("install", host, "--agents-md")
    assert repo.snapshot() == installed


@posix_only
@every_host
def test_installed_hooks_pass_the_doctor(mono, host):
    repo = mono()
    repo.run("install", host)
    assert "denied a held sample edit" in repo.out("doctor")


@posix_only
def test_the_doctor_fails_when_the_host_would_not_find_rulewalk(mono):
    repo = mono()
    repo.run("install", "claude")
    assert "is rulewalk on PATH?" in repo.out("doctor", exit=1, env={"PATH": os.defpath})


@every_host
def test_uninstall_leaves_no_trace(mono, host):
    repo = mono()
    repo.run("install", host, "--agents-md")
    repo.run("uninstall")
    assert not repo.git("status", "--porcelain")
    assert not list(repo.root.glob(".[acgmo][!i]*"))


@pytest.mark.parametrize(
    ("theirs", "codec"),
    [(THEIRS, "utf-8"), (THEIRS.replace("\n", "\r\n"), "utf-8-sig"), ('{"a":1}', "utf-16"), ("{}\n", "utf-8")],
)
def test_every_byte_of_other_peoples_files_survives(mono, theirs, codec):
    repo = mono(
        {CLAUDE: theirs.encode(codec), "AGENTS.md": b"Caf\xe9\r\nrules", ".claude/skills/onboard/SKILL.md": "Mine"}
    )
    before = repo.snapshot()
    assert "is your own" in repo.out("install", "--agents-md")
    assert "SessionStart" in json.loads(repo.snapshot()[CLAUDE].decode(codec))["hooks"]
    repo.run("uninstall", "claude")
    assert repo.snapshot() == before


@pytest.mark.parametrize("text", ["{\n/* mine\n}", "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}'])
def test_settings_that_cannot_be_parsed_are_left_alone(mono, text):
    repo = mono({CLAUDE: text})
    assert f"{CLAUDE}:" in repo.error("install", "codex", "claude")
    assert not repo.git("status", "--porcelain")


@posix_only
def test_a_link_out_of_the_root_is_not_written_through(mono):
    repo = mono()
    assert "outside the root" in repo.write({".claude": Link(repo.home)}).error("install", "claude")


def test_hosts_are_detected_by_their_files(mono):
    repo = mono({"GEMINI.md": "g", ".cursor/rules/a.mdc": "a"})
    assert "Installed for Gemini CLI, Cursor." in repo.out("install")


def test_ignored_settings_are_named(mono):
    assert "git ignores .gemini/settings.json" in mono({".gitignore": ".gemini\n"}).out("install", "gemini")


def test_a_shared_skill_stays_while_a_host_uses_it(mono):
    repo = mono()
    repo.run("install", "codex", "cursor")
    repo.run("uninstall", "codex")
    assert ".agents/skills/onboard/SKILL.md" in repo.snapshot()


@pytest.mark.parametrize(("command", "said"), [("install", "Nothing to change"), ("uninstall", "by hand")])
def test_a_changed_command_stays(mono, command, said):
    repo = mono()
    repo.run("install", "cursor")
    changed = repo.read(".cursor/hooks.json").replace("rulewalk hook", "uv run rulewalk hook")
    assert said in repo.write({".cursor/hooks.json": changed}).out(command, "cursor")
    assert repo.read(".cursor/hooks.json") == changed


@posix_only
def test_a_teammate_without_rulewalk_is_not_blocked(mono):
    repo = mono()
    repo.run("install", "copilot")
    command = json.loads(repo.read(".github/hooks/rulewalk.json"))["hooks"]["preToolUse"][0]["bash"]
    done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": str(repo.home)}, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"") and b"not found" in done.stderr


@posix_only
def test_a_terminal_is_offered_the_section(mono):
    repo = mono()
    assert "Add a short section" in repo.on_terminal("install", "claude", typed="y\n")
    assert "Recommended action" in repo.read("AGENTS.md")
    assert [finding for finding in repo.check() if finding["path"]] == []


@posix_only
@pytest.mark.parametrize(
    ("host", "path", "old", "new"),
    [
        ("claude", CLAUDE, '"Edit|Write|', '"Edit|'),
        ("claude", ".claude/settings.local.json", "{", '{"disableAllHooks": true'),
        ("gemini", ".gemini/settings.json", "{", '{"hooksConfig": {"disabled": ["rulewalk"]},'),
    ],
)
def test_the_doctor_fails_hooks_that_would_not_run(mono, host, path, old, new):
    repo = mono({".claude/settings.local.json": "{}"})
    repo.run("install", host)
    assert path in repo.write({path: repo.read(path).replace(old, new, 1)}).out("doctor", exit=1)


@posix_only
def test_linked_skill_folders_and_empty_lists_come_back_as_they_were(mono):
    files = {
        CLAUDE: '{"hooks": {"PreToolUse": []}}',
        ".agents/skills/x": "",
        ".claude/skills": Link("../.agents/skills"),
    }
    repo = mono(files)
    repo.run("install", "claude", "codex")
    repo.run("uninstall", "claude")
    assert ".agents/skills/onboard/SKILL.md" in repo.snapshot()
    repo.run("uninstall")
    assert not repo.git("status", "--porcelain")


RELEASED = PROJECT / "fixtures" / "hooks-v1"


def released(host):
    """The settings as the first release's `install` wrote them."""
    return {hosts.named(host).setup.file: (RELEASED / f"{host}.json").read_text()}


@posix_only
@released_hosts
def test_released_hooks_still_work_and_the_doctor_calls_them_out_of_date(mono, host):
    output = mono(released(host)).out("doctor")
    assert "denied a held sample edit" in output and "out of date" in output and f"rulewalk install {host}" in output


@released_hosts
def test_install_upgrades_released_hooks_to_what_it_writes_today(make, host):
    old, new, file = make(released(host), "old"), make({}, "new"), hosts.named(host).setup.file
    for repo in (old, new):
        repo.run("install", host)
    assert json.loads(old.read(file)) == json.loads(new.read(file))


@released_hosts
def test_uninstall_removes_released_hooks(mono, host):
    repo = mono(released(host))
    repo.run("uninstall")
    assert hosts.named(host).setup.file not in repo.snapshot()


def test_an_upgrade_starts_rulewalk_as_a_person_chose_to(mono):
    repo = mono({CLAUDE: released("claude")[CLAUDE].replace("rulewalk hook", "uv run rulewalk hook")})
    repo.run("install", "claude")
    assert repo.read(CLAUDE).count("uv run rulewalk hook") == repo.read(CLAUDE).count("rulewalk hook") == 8


def test_an_upgrade_does_not_widen_a_matcher_that_another_hook_shares(mono):
    data = json.loads(released("claude")[CLAUDE])
    (shared,) = data["hooks"]["PostToolUse"]
    shared["hooks"].append({"type": "command", "command": "mine"})
    repo = mono({CLAUDE: json.dumps(data)})
    repo.run("install", "claude")
    first, second = json.loads(repo.read(CLAUDE))["hooks"]["PostToolUse"]
    assert first == shared and "Bash" in second["matcher"] and "Read" not in second["matcher"]


COMMENTED = """// Ours
{
  /* "hooks": {}, */
  "url": "https://example.com//a", // why
  "hooks": {
    // none yet
  },
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [COMMENTED, '{\n  "a": 1 // last\n}\n', "{\n  // only\n}\n"])
def test_settings_keep_their_comments_also_where_git_has_no_copy(mono, text, newline):
    repo, file = mono(), ".gemini/settings.json"
    text = text.replace("\n", newline)
    repo.write({file: text}).run("install", "gemini")
    assert {"hooks", "mcpServers"} <= set(settings.parse(repo.read(file)))
    assert [line for line in text.splitlines() if "//" in line and line.split("//")[-1] not in repo.read(file)] == []
    repo.run("uninstall")
    assert repo.read(file) == text


def test_uninstall_keeps_a_comment_that_a_person_put_into_a_hook(mono):
    repo, file = mono(), ".gemini/settings.json"
    repo.run("install", "gemini")
    repo.write({file: repo.read(file).replace('"timeout": 30000', '"timeout": 30000 // slow disk', 1)}).run("uninstall")
    assert "// slow disk" in repo.read(file) and "rulewalk" not in str(settings.parse(repo.read(file)))


LOCAL = ".claude/settings.local.json"


def test_install_says_why_claude_needs_local_hooks_until_it_has_them(mono):
    repo = mono()
    assert ["subfolder" in repo.out("install", "claude") for _ in range(2)] == [True, True]
    repo.run("install", "claude", "--local")
    assert "subfolder" not in repo.out("install", "claude")


@posix_only
def test_the_doctor_fails_in_a_subfolder_until_claude_has_local_hooks(mono):
    repo = mono()
    repo.run("install", "claude")
    assert "rulewalk install claude --local" in repo.out("doctor", cwd="apps/web", exit=1)
    repo.run("install", "--local", cwd="apps/web")
    assert "denied a held sample edit" in repo.out("doctor", cwd="apps/web")


@posix_only
def test_a_subfolder_may_have_settings_of_its_own(mono):
    repo = mono()
    repo.run("install", "claude")
    repo.write({f"apps/web/{CLAUDE}": repo.read(CLAUDE)}).run("doctor", cwd="apps/web")


@posix_only
def test_the_doctor_warns_that_gemini_runs_no_hooks_in_a_subfolder(mono):
    repo = mono()
    repo.run("install", "gemini")
    assert "start it at the root" in repo.out("doctor", cwd="apps/web")


@posix_only
def test_local_hooks_alone_serve_and_leave_nothing_to_commit(mono):
    repo = mono()
    repo.run("install", "claude", "--local")
    repo.run("doctor")
    assert not repo.git("status", "--porcelain")


@pytest.mark.parametrize("arguments", [[], ["claude"], ["--local"]])
def test_uninstall_takes_out_local_hooks(mono, arguments):
    repo = mono().write({".git/info/exclude": "*.log\n"})
    repo.run("install", "claude", "--local")
    repo.run("uninstall", *arguments)
    assert LOCAL not in repo.snapshot() and repo.read(".git/info/exclude") == "*.log\n"


def test_local_settings_stay_ignored_while_another_worktree_has_them(mono):
    repo = mono()
    repo.git("worktree", "add", "../other")
    repo.run("install", "--local")
    repo.run("install", "--local", cwd="../other")
    repo.run("uninstall", "--local", cwd="../other")
    assert not repo.git("status", "--porcelain")


def test_a_local_install_does_not_write_the_shared_instructions(mono):
    assert "do not go together" in mono().error("install", "--local", "--agents-md")


def test_local_settings_keep_a_persons_permissions_and_stay_ignored(mono):
    text = '{"permissions": {"allow": ["Bash(ls)"]}}'
    repo = mono().write({LOCAL: text})
    repo.run("install", "claude", "--local")
    repo.run("uninstall")
    assert repo.read(LOCAL) == text and not repo.git("status", "--porcelain")


def test_local_hooks_start_rulewalk_as_the_shared_ones_do(mono):
    repo = mono({CLAUDE: released("claude")[CLAUDE].replace("rulewalk hook", "uv run rulewalk hook")})
    repo.run("install", "claude", "--local")
    assert repo.read(LOCAL).count("uv run rulewalk hook") == repo.read(LOCAL).count("rulewalk hook") > 0


def test_no_other_host_has_local_hooks(mono):
    repo = mono()
    assert "claude alone" in repo.error("install", "claude", "codex", "--local")
    assert LOCAL not in repo.snapshot()


@posix_only
@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])
def test_a_host_that_passes_over_settings_with_comments_is_named(mono, host):
    file = hosts.named(host).setup.file
    repo = mono({file: "{\n  // Ours\n}\n"})
    assert f"passes over {file}" in repo.out("install", host) and "// Ours" in repo.read(file)
    assert f"passes over {file}" in repo.out("doctor", exit=1)
