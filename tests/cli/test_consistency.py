"""The commands are one product: their help, their words and their progress."""

import json
import sys

import pytest
from harness import FILE, WEB, posix_only
from packs import adopt, publish

from resolver.cli import progress


@pytest.mark.parametrize(
    ("group", "job", "first"), [([], "Connect coding agents", "install"), (["memory"], "Decide", "review")]
)
def test_help_groups_the_commands_by_job_and_cuts_no_summary(mono, group, job, first):
    listing = mono().out(*group, "--help").partition("Options:")[2]
    assert f"\n{job}:\n  {first} " in listing
    assert "..." not in listing


@pytest.mark.parametrize(
    ("call", "remedy"),
    [("sync codex", "sync agents-md"), ("sync Gemini", "install gemini"), ("install windsurf", "sync windsurf")],
)
def test_a_host_that_another_command_serves_is_sent_there(mono, call, remedy):
    assert f"use rulewalk {remedy}" in mono().error(*call.split())


@pytest.mark.parametrize("command", ["resolve", "check"])
def test_base_and_changed_are_one_option(mono, command):
    repo = mono().write({WEB: "changed"})
    assert repo.out(command, "--base", "main") == repo.out(command, "--changed", "main") != repo.out(command)


def test_onboard_takes_the_word_approve(mono):
    repo = mono({".ruler/style.md": "Use named exports.\n"})
    repo.run("onboard", "--adopt", "--approve")
    assert list(repo.records().values()) == ["accepted"]


def test_sync_provider_takes_dry_run(mono):
    repo = mono()
    assert repo.out("memory", "sync-provider", "--apply", "--dry-run") == repo.out("memory", "sync-provider")


def test_reject_takes_several_ids(mono):
    repo = mono()
    ids = [repo.propose("@memory:a", "Apples are red."), repo.propose("@memory:b", "Boats float.")]
    repo.run("memory", "reject", *ids, "--why", "Off topic")
    assert list(repo.records().values()) == ["rejected", "rejected"]


def test_revoke_takes_several_ids_or_none_of_them(mono):
    repo = mono()
    ids = [repo.remember("@memory:a", "Apples are red."), repo.remember("@memory:b", "Boats float.")]
    assert "at least 6 characters" in repo.refused("revoke", ids[0], ids[1][:4], "--why", "Off topic")
    repo.run("memory", "revoke", *ids, "--why", "Off topic")
    assert list(repo.records().values()) == ["revoked", "revoked"]


def test_doctor_prints_json(mono):
    (check,) = json.loads(mono().out("doctor", "--json", exit=1))["checks"]
    assert (check["status"], check["subject"]) == ("failed", "hooks")


def test_pack_list_prints_json(mono):
    repo = mono()
    adopt(repo, {FILE: "Test it."})
    (pack,) = json.loads(repo.out("pack", "list", "--json"))["packs"]
    assert (pack["name"], pack["files"], pack["modified"]) == ("company", [FILE], False)


@posix_only
def test_a_fetch_is_announced_on_a_terminal_alone(mono):
    repo = mono()
    assert "Fetching the pack..." in repo.on_terminal("pack", "add", publish(repo).root)
    assert repo.run("pack", "update").stderr == ""


@posix_only
def test_sync_shows_progress_on_a_terminal(mono):
    assert "Syncing: 100 directories" in mono({f"d/{n}/f": "" for n in range(120)}).on_terminal("sync", "cursor")


def test_slow_work_shows_progress_before_its_hundredth_unit(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_SLOW", 0)
    with progress.counting("Syncing") as count:
        count("notes synced")
    assert "Syncing: 1 " in capsys.readouterr().err
