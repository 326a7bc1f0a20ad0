"""`--json` and `--dry-run` on the commands that change a repository's set-up."""

import json

import pytest
from harness import AGENT, POLICY, RULE, entry, posix_only
from packs import COPY, LOCK, SECURITY, adopt, publish

EXEMPT = ("declare", "exempt", RULE, "--repo", "services/pay", "--why", "Generated code")
ACTIONS = {"??": "add", " M": "update", " D": "remove"}


def printed(repo, *arguments, **options):
    return json.loads(repo.out(*arguments, "--json", **options))


def said(output):
    return {change["path"]: change["action"] for change in output["changes"]}


def seen_by_git(repo):
    lines = repo.git("status", "--porcelain", "-uall").splitlines()
    return {line[3:]: ACTIONS[line[:2]] for line in lines}


@pytest.fixture(
    params=[
        EXEMPT,
        ("install", "claude", "cursor"),
        ("uninstall",),
        ("pack", "add", "../other"),
        ("pack", "update"),
        ("pack", "remove", "company"),
    ],
    ids=lambda call: " ".join(call[:2]),
)
def call(request):
    return request.param


@pytest.fixture
def repo(mono):
    """Each call has something to change in it."""
    repo = mono({POLICY: entry("required", "services/*"), ".claude/settings.json": '{"model": "a"}\n'})
    repo.run("install", "gemini")
    adopt(repo).write({SECURITY: "Never log keys.\n"}).commit()
    publish(repo, name="other")
    return repo


def test_the_json_names_the_files_that_changed(repo, call):
    output = printed(repo, *call)
    assert said(output) == seen_by_git(repo) != {}
    assert output["applied"] is True


def test_a_dry_run_names_the_same_files_and_changes_none(repo, call):
    planned = printed(repo, *call, "--dry-run", env=AGENT)
    assert (planned["applied"], repo.git("status", "--porcelain")) == (False, "")
    assert said(planned) == said(printed(repo, *call))


def test_declare_gives_its_entry_and_what_that_cancels(mono):
    repo = mono({POLICY: entry("required", "services/*")})
    output = printed(repo, *EXEMPT)
    assert output["cancelled"] == [{"path": POLICY, "line": 1}]
    assert repo.read(POLICY).splitlines()[output["entry"]["line"] - 1 :] == output["entry"]["text"].splitlines()


def test_declare_adds_a_policy_and_then_changes_nothing(mono):
    repo = mono()
    assert [said(printed(repo, *EXEMPT)), said(printed(repo, *EXEMPT))] == [{POLICY: "add"}, {}]


def test_declare_names_the_policy_as_it_is_spelt(mono):
    assert said(printed(mono({"Context-Rules.toml": ""}), *EXEMPT)) == {"Context-Rules.toml": "update"}


def test_a_dry_run_of_declare_warns_of_a_hold_and_does_not_say_added(mono):
    output = mono().out("declare", "required", RULE, "--repo", "services/pay", "--dry-run")
    assert output.startswith("This would add, at context-rules.toml:")
    assert "writes would be held: services/pay" in output


@pytest.mark.parametrize("policy", ["", entry("required", "services/*")], ids=["unused", "required"])
def test_declare_says_once_that_an_entry_has_ended(mono, policy):
    remarks = printed(mono({POLICY: policy}), *EXEMPT, "--until", "2020-01-01")["remarks"]
    assert sum("ended on 2020-01-01" in remark for remark in remarks) == 1


def test_pack_update_gives_both_pins(mono):
    repo = mono()
    shared = adopt(repo)
    shared.write({SECURITY: "Never log keys.\n"}).commit()
    output = printed(repo, "pack", "update")
    (pack,) = output["packs"]
    assert [pack["before"]["commit"], pack["after"]["commit"]] == shared.git("rev-parse", "HEAD~", "HEAD").split()
    assert said(output) == {f"{COPY}/{SECURITY}": "update", LOCK: "update"}


def test_restoring_a_copy_does_not_name_the_lock(mono):
    repo = mono()
    adopt(repo)
    repo.write({f"{COPY}/{SECURITY}": None})
    assert said(printed(repo, "pack", "update")) == {f"{COPY}/{SECURITY}": "add"}


def test_install_gives_its_remarks_and_advice(mono):
    output = printed(mono({".gitignore": ".codex\n"}), "install", "codex")
    assert output["hosts"] == ["codex"]
    assert "git ignores" in output["remarks"][0]
    assert "until you trust it" in output["advice"][0]


@posix_only
def test_install_asks_nothing_of_a_terminal_that_wants_json(mono):
    assert json.loads(mono().on_terminal("install", "codex", "--json", typed="\n"))["hosts"] == ["codex"]


def test_the_doctor_does_not_call_ok_what_it_cannot_test(mono):
    repo = mono()
    repo.run("install", "codex")
    assert [check["status"] for check in printed(repo, "doctor")["checks"]] == ["ok", "note"]
