"""Starting and stopping `serve`, and the `token` commands."""

import json
import re
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
import trustme
from harness import AGENT, PAY, posix_only
from payloads import payload
from workbench import LEAD, LEADS, csrf, served


def signed_in(server):
    browser = server.client()
    assert browser.get(server.started["login_url"]).status_code == 303
    return browser


def test_the_link_signs_in_as_gits_user_once(mono):
    with served(mono(LEADS)) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert server.client().get("/login?secret=guess").status_code == 401
        assert LEAD in signed_in(server).get("/").text
        assert server.client().get(server.started["login_url"]).status_code == 401
        assert server.started["login_url"].partition("=")[2] not in server.log()


def test_an_agent_that_starts_the_server_gets_no_persons_rights(mono):
    repo = mono(LEADS)
    approve = f"/api/v1/memory/{repo.propose('@memory:retries', 'Three tries.')}/approve"
    with served(repo, env=AGENT) as server:
        browser = signed_in(server)
        assert browser.post(approve, headers={"X-CSRF-Token": csrf(browser)}).status_code == 403
        assert server.person().post(approve).status_code == 200


@posix_only
def test_the_demo_lets_an_agent_act_as_a_lead_and_leaves_nothing_behind(mono, tmp_path):
    repo, scratch = mono(), tmp_path / "scratch"
    scratch.mkdir()
    before = repo.snapshot()
    with served(repo, "--demo", env=AGENT | {"TMPDIR": str(scratch)}) as server:
        browser = signed_in(server)
        record = browser.get("/api/v1/memory?key=@memory:bounces").json()["records"][0]["id"]
        reply = browser.post(f"/api/v1/memory/{record}/approve", headers={"X-CSRF-Token": csrf(browser)})
        assert reply.status_code == 200
    assert server.process.returncode == 0
    assert repo.snapshot() == before
    assert list(scratch.iterdir()) == []
    assert [path for path in repo.home.glob(".local/state/**/*") if path.is_file()] == []


def test_it_serves_the_root_also_from_a_package(mono):
    with served(mono().at("apps/web")) as server:
        manifest = signed_in(server).get(f"/api/v1/resolve?path={PAY}").json()
        assert manifest["context_decision"]["repo_path"] == "services/pay"


def test_every_screen_opens_in_a_folder_that_is_empty_and_not_in_git(make):
    plain = make().at("../plain")
    plain.root.mkdir()
    with served(plain) as server:
        browser = signed_in(server)
        for address in ("/", "/approved", "/brief", "/coverage", "/activity", "/changes"):
            assert browser.get(address).status_code == 200


def test_the_notice_links_to_the_card_only_while_the_workbench_runs(mono):
    repo = mono()
    words = ("memory", "propose", "@memory:retries", "--why", "Seen", "--text")
    with served(repo) as server:
        assert f"{server.url}/cards/" in repo.out(*words, "Three tries.")
        server.process.kill()
    assert "/cards/" not in repo.out(*words, "Four tries.")


def test_onboard_ends_with_the_way_to_the_workbench(mono):
    repo = mono({"package.json": '{"name": "shop", "scripts": {"test": "vitest run"}}'})
    assert "`rulewalk serve`" in repo.out("onboard").splitlines()[-1]
    with served(repo) as server:
        assert repo.out("onboard").endswith(f"{server.url}/proposed\n")


@pytest.mark.parametrize("call", [("resolve", PAY), ("show", PAY), ("hook", "claude")], ids=lambda call: call[0])
def test_a_per_edit_call_imports_nothing_of_the_workbench(mono, call):
    repo = mono()
    repo.remember("@memory:retries", "Three tries.")
    event = json.dumps(payload("claude", "before", repo.root, PAY)).encode()
    report = repo.run(*call, stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = set(re.findall(r"\| +(\S+)$", report, re.MULTILINE))
    libraries = {"fastapi", "starlette", "uvicorn", "pydantic", "jinja2", "markdown_it", "mcp", "watchfiles"}
    assert "resolver.service.context" in imported
    assert imported.isdisjoint({*libraries, "resolver.web", "resolver.service.running", "resolver.service.tokens"})


def test_it_serves_https_with_a_certificate(mono, tmp_path):
    authority, pem = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    with served(mono(), "--tls-cert", pem, "--tls-key", pem) as server:
        assert server.url.startswith("https://")
        assert "Secure" in server.client(verify=trust).get(server.started["login_url"]).headers["set-cookie"]


def test_behind_a_proxy_it_answers_to_the_public_name(mono):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with served(mono(), "--port", port, "--behind-proxy", "--url", "https://memory.example") as server:
        assert server.started["login_url"].startswith("https://memory.example/login?")
        client = server.client(server.token("--agent", "bot")["token"], base_url=f"http://127.0.0.1:{port}")
        forwarded = {"Host": "memory.example", "Origin": "https://memory.example"}
        assert client.get("/api/v1/memory", headers=forwarded).status_code == 200


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--tls-cert", "package.json"], "give both"),
        (["--tls-cert", "package.json", "--tls-key", "package.json"], "in PEM form"),
        (["--demo", "--root", "."], "drop --root"),
        (["--url", "memory.example"], "a scheme and a host"),
    ],
)
def test_options_that_cannot_work_are_refused(mono, arguments, advice):
    assert advice in mono().error("serve", "--port", "0", "--no-browser", *arguments)


def test_a_port_that_is_taken_is_named(mono):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in mono().error("serve", "--port", port, "--no-browser")


@posix_only
def test_it_opens_the_browser_at_the_link_that_it_prints(mono, tmp_path):
    opener = tmp_path / "browser"
    opener.write_text('#!/bin/sh\necho "opened $1"\n')
    opener.chmod(0o755)
    with mono().start("serve", "--port", "0", env={"BROWSER": str(opener)}, stdout=subprocess.PIPE) as process:
        try:
            lines = [process.stdout.readline().decode().split() for _ in range(4)]
        finally:
            process.terminate()
    assert lines[3] == ["opened", lines[1][-1]]


def create(repo, *who):
    return repo.json("token", "token", "create", *who)


def test_only_a_tokens_hash_is_kept_and_outside_the_work_tree(mono):
    repo = mono()
    before = repo.snapshot()
    token = create(repo, "--agent", "bot")
    (stored,) = repo.home.rglob(f"{token['id']}.json")
    assert token["token"][-43:] not in stored.read_text()
    assert repo.snapshot() == before


def test_a_token_is_printed_with_its_id(mono):
    rows = dict(line.split(None, 1) for line in mono().out("token", "create", "--person", LEAD).splitlines()[:3])
    assert rows["token"].startswith(f"rwt_{rows['id']}_")
    assert rows["for"] == LEAD


def test_the_list_has_each_token_without_its_secret(mono):
    repo = mono()
    token = create(repo, "--agent", "bot", "--ttl", "2d")
    del token["token"], token["v"]
    assert repo.json("token", "token", "list")["tokens"] == [token]


def test_a_revoked_token_leaves_the_list(mono):
    repo = mono()
    repo.json("token", "token", "revoke", create(repo, "--agent", "bot")["id"])
    assert "no tokens" in repo.out("token", "list")


@pytest.mark.parametrize(
    "arguments", [["create", "--person", LEAD], ["create", "--agent", "bot"], ["revoke", "a" * 12]]
)
def test_an_agent_can_neither_make_nor_revoke_a_token(mono, arguments):
    assert "only a person" in mono().error("token", *arguments, env=AGENT, exit=1)


@pytest.mark.parametrize(
    "arguments",
    [[], ["--agent", "a", "--person", LEAD], ["--agent", " "], ["--person", "ana"], ["--agent", "a", "--ttl", "0d"]],
)
def test_a_token_needs_one_holder_and_a_length(mono, arguments):
    assert mono().error("token", "create", *arguments)


def test_revoking_removes_no_other_file(mono):
    repo = mono()
    create(repo, "--agent", "bot")
    assert "no token has that id" in repo.error("token", "revoke", repo.root / "package", exit=1)


def test_a_damaged_token_is_named_with_the_remedy(mono):
    repo = mono()
    name = create(repo, "--agent", "bot")["id"]
    Path(*repo.home.rglob(f"{name}.json")).write_text("{")
    assert f"rulewalk token revoke {name}" in repo.error("token", "list")
