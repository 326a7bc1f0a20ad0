from harness import AGENT, FILE, POLICY, WEB, entry, posix_only

FILES = {
    "apps/web/package.json": '{"name": "web", "description": "The shop", "scripts": {"test": "vitest run"}}',
    POLICY: entry("required", "apps/web"),
}


def test_a_draft_counts_only_once_accepted_and_a_second_run_queues_nothing(mono):
    repo = mono(FILES)
    drafts = repo.json("onboard", "onboard", env=AGENT)["drafts"]
    queued = repo.snapshot()
    assert repo.records() == {draft["id"]: "proposed" for draft in drafts} and repo.decide(WEB, exit=3)
    assert "rulewalk memory review" in repo.out("onboard") and repo.snapshot() == queued
    assert "only a person" in repo.error("onboard", "--accept", env=AGENT, exit=1)
    assert "commit the new files" in repo.out("onboard", "--accept")
    assert repo.records() == {draft["id"]: "accepted" for draft in drafts}
    assert "npm " in repo.read(repo.decide(WEB)["file"]) and [f for f in repo.check() if f["path"]] == []


@posix_only
def test_a_terminal_goes_into_review_and_a_rejected_draft_stays_out(mono):
    repo = mono(FILES)
    screen = repo.on_terminal("onboard", "apps/web", typed="s\n" * 5)
    assert "[a]pprove" in screen and "0 approved" in screen
    (rule,) = [r["id"] for r in repo.memory("list")["records"] if r["path"].endswith(FILE)]
    repo.memory("reject", rule, "--why", "No")
    assert f"memory restore {rule}" in repo.out("onboard", "apps/web", "--accept")
    assert repo.decide(WEB, exit=3)["decision"] == "hold"


def test_a_store_that_cannot_be_written_warns_and_the_run_goes_on(mono):
    plan = mono({**FILES, ".memory/.review": "a file"}).json("onboard", "onboard", "--accept")
    assert plan["drafts"] == [] and {warning["code"] for warning in plan["warnings"]} == {"draft-skipped"}
