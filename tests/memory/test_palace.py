"""`fake_palace.py` stands in for MemPalace where it must misbehave. The last tests use the real one."""

import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import AGENT, TOKEN, WEB, posix_only
from models import HUB_VARIABLES, download, needs_model
from sealed_notes import Key, leaks, policy, remember_sealed

import resolver
from resolver.memory import mempalace

pytestmark = posix_only
IDLE = "A session expires after 30 idle minutes."
QUESTION = "How long can someone stay logged in without doing anything?"
PROVIDER = ("--provider", "mempalace")
MODEL = ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
MODEL_FILES = ("config.json", "special_tokens_map.json", "tokenizer.json", "tokenizer_config.json", "vocab.txt")

needs_mempalace = pytest.mark.skipif(
    "TEST_MEMPALACE" not in os.environ, reason="needs TEST_MEMPALACE to name the folder that holds mempalace-mcp"
)


@pytest.fixture
def faked(mono, tmp_path):
    if shutil.which(mempalace.COMMAND, path=sysconfig.get_path("scripts")):
        pytest.skip("the MemPalace that is installed beside rulewalk would answer in place of the fake")
    program = tmp_path / "bin" / mempalace.COMMAND
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{(Path(__file__).parent / 'fake_palace.py').read_text()}")
    program.chmod(0o755)
    repo = mono()
    repo.env["PATH"] = f"{program.parent}{os.pathsep}{repo.env['PATH']}"
    (repo.home / MODEL).mkdir(parents=True)
    for name in (*MODEL_FILES, "model.onnx"):
        (repo.home / MODEL / name).touch()
    return repo


def sync(repo, *arguments, **options):
    plan = repo.json("provider", "memory", "sync-provider", *arguments, **options)
    assert plan["applied"] == ("--apply" in arguments)
    return plan["add"], plan["remove"]


def drawers(repo):
    (file,) = repo.home.rglob("palace/drawers.json")
    return json.loads(file.read_text())


def asked(repo, query, *arguments, **options):
    found = repo.json("recall", "memory", "recall", query, *PROVIDER, *arguments, **options)
    return found["method"], [hit["key"] for hit in found["results"]], [w["message"] for w in found["warnings"]]


def holding(repo, text):
    """The files in the user's home that hold the text."""
    return [file for file in repo.home.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def test_the_plan_has_only_accepted_and_current_notes_and_writes_nothing(mono):
    repo = mono({".memory/by-hand.md": "Written by hand."})
    good = repo.remember("@memory:good", "Fees round up.")
    repo.remember("@memory:stale", "Three tries.", "--evidence", WEB)
    repo.remember("@rule:style", "Use tabs.")
    repo.propose("@memory:waiting", "Not yet.")
    assert sync(repo.write({WEB: "changed"}), env=AGENT) == ([good], [])
    assert list(repo.home.rglob("mempalace")) == []


def test_the_plan_says_how_to_apply_it(mono):
    repo = mono()
    record = repo.remember("@memory:idle", IDLE)
    expected = f"add  {record}  @memory:idle\nPlanned: 1 note added, 0 removed. To carry it out, add --apply.\n"
    assert repo.out("memory", "sync-provider") == expected


def test_a_second_run_changes_nothing_and_starts_nothing(faked):
    record = faked.remember("@memory:idle", IDLE)
    assert sync(faked, "--apply") == ([record], [])
    assert sync(faked, "--apply", env={"FAKE": "crash"}) == ([], [])
    assert list(drawers(faked)) == [record]


def test_an_edited_note_is_replaced_and_its_credential_stays_out(faked):
    record = faked.remember("@memory:idle", IDLE)
    sync(faked, "--apply")
    faked.write({".memory/idle.md": faked.read(".memory/idle.md").replace("30 idle", f"{TOKEN} idle")})
    assert sync(faked, "--apply") == ([record], [record])
    assert drawers(faked) == {record: ["@memory:idle\nA session expires after [redacted] idle minutes."]}


def test_an_interrupted_run_goes_on_where_it_stopped(faked):
    records = sorted(faked.remember(f"@memory:n{number}", f"Note {number}.") for number in range(3))
    assert "did not finish" in faked.error("memory", "sync-provider", "--apply", env={"FAKE": "die-at-second"})
    assert sync(faked, "--apply") == (records[1:], [])
    assert {record: len(texts) for record, texts in drawers(faked).items()} == dict.fromkeys(records, 1)


def test_a_note_that_went_in_unanswered_is_removed_once_revoked(faked):
    first, second = sorted(faked.remember(f"@memory:n{number}", f"Note {number}.") for number in range(2))
    faked.error("memory", "sync-provider", "--apply", env={"FAKE": "die-at-second"})
    assert list(drawers(faked)) == [first, second]
    faked.memory("revoke", second, "--why", "Wrong")
    assert sync(faked, "--apply") == ([], [second])
    assert list(drawers(faked)) == [first]


@pytest.mark.parametrize("lost", ["palace", "contents.json"])
def test_a_palace_that_lost_a_part_is_built_anew(faked, lost):
    record = faked.remember("@memory:idle", IDLE)
    sync(faked, "--apply")
    (path,) = faked.home.rglob(lost)
    path.rename(faked.home / "elsewhere")
    assert sync(faked, "--apply") == ([record], [])
    assert len(drawers(faked)[record]) == 1


def test_a_purge_that_came_by_a_merge_rebuilds_the_palace(faked, tmp_path):
    kept = faked.remember("@memory:idle", IDLE)
    secret = faked.remember("@memory:secret", "It is hunter2.")
    sync(faked, "--apply")
    faked.memory("revoke", secret, "--why", "Secret")
    sync(faked, "--apply")
    faked.memory("purge", secret, "--why", "Secret", "--yes", env={"XDG_CACHE_HOME": str(tmp_path / "teammate")})
    assert holding(faked, "hunter2")
    assert sync(faked, "--apply") == ([kept], [])
    assert (holding(faked, "hunter2"), sync(faked)) == ([], ([], []))


def test_a_purge_deletes_the_palace_at_once_and_keeps_the_model(faked):
    kept = faked.remember("@memory:idle", IDLE)
    secret = faked.remember("@memory:secret", "It is hunter2.")
    sync(faked, "--apply")
    assert "sync-provider --apply" in faked.out("memory", "purge", secret, "--why", "Secret", "--yes")
    assert (holding(faked, "hunter2"), len(list(faked.home.rglob("model.onnx")))) == ([], 2)
    assert sync(faked, "--apply") == ([kept], [secret])


def test_a_sealed_note_stays_out_even_for_someone_with_the_key(faked, tmp_path):
    key = Key(tmp_path, "lead")
    faked.write(policy(key))
    plain = faked.remember("@memory:idle", IDLE)
    remember_sealed(faked, key)
    assert sync(faked, "--apply", env=key.env) == ([plain], [])
    assert asked(faked, "supplier discount", env=key.env)[1] == ["@memory:idle", "@memory:vendor"]
    assert leaks(faked) == []


def test_sealing_a_synced_note_takes_its_words_out_of_the_palace(faked, tmp_path):
    key = Key(tmp_path, "lead")
    record = faked.write(policy(key)).remember("@memory:secret", "It is hunter2.")
    sync(faked, "--apply")
    faked.memory("seal", record, env=key.env)
    assert (holding(faked, "hunter2"), sync(faked, "--apply", env=key.env)) == ([], ([], [record]))


def test_the_users_own_palace_and_settings_are_out_of_reach(faked):
    faked.remember("@memory:idle", IDLE)
    theirs = {"MEMPALACE_PALACE_PATH": "/theirs", "XDG_CONFIG_HOME": "/theirs", "ANONYMIZED_TELEMETRY": "True"}
    sync(faked, "--apply", env=theirs)
    (file,) = faked.home.rglob("environment.json")
    seen = json.loads(file.read_text())
    assert "/theirs" not in seen.values()
    assert seen["HOME"] == str(file.parent.parent / "home")
    assert (seen["ANONYMIZED_TELEMETRY"], seen["ORT_DISABLE_TELEMETRY"]) == ("False", "1")


def test_a_lead_gives_the_stores_text_and_never_the_providers(faked):
    faked.remember("@memory:idle", IDLE)
    sync(faked, "--apply")
    found = faked.json("recall", "memory", "recall", "anything new", *PROVIDER)
    assert (found["method"], [hit["text"] for hit in found["results"]]) == ("mempalace", [IDLE])


def test_a_note_that_was_revoked_or_went_stale_since_the_sync_is_not_served(faked):
    revoked = faked.remember("@memory:idle", IDLE)
    text = faked.read(".memory/idle.md")
    faked.remember("@memory:stale", "Three tries.", "--evidence", WEB)
    sync(faked, "--apply")
    faked.memory("revoke", revoked, "--why", "Wrong")
    assert faked.write({WEB: "changed", ".memory/idle.md": text}).recall("lead", *PROVIDER) == ([], ["stale"])


def test_notes_that_the_palace_lacks_are_still_found(faked):
    faked.remember("@memory:idle", IDLE)
    sync(faked, "--apply")
    faked.write({".memory/by-hand.md": "Fonts are hosted."})
    assert asked(faked, "fonts")[1] == ["@memory:idle", "@memory:by-hand"]


def test_a_path_narrows_the_leads(faked):
    faked.remember("@memory:idle", IDLE, "--repo", "apps/admin")
    sync(faked, "--apply")
    assert asked(faked, "lead", "--path", WEB) == ("mempalace", [], [])


@pytest.mark.parametrize("fault", ["crash", "error", "nonsense"])
def test_local_recall_answers_when_the_provider_fails(faked, fault):
    faked.remember("@memory:idle", IDLE)
    sync(faked, "--apply")
    method, keys, (warning,) = asked(faked, "session", env={"FAKE": fault})
    assert (method, keys) == ("words", ["@memory:idle"])
    assert warning.startswith("searched without mempalace: MemPalace")


def test_a_provider_that_hangs_is_stopped(faked, monkeypatch):
    faked.remember("@memory:idle", IDLE)
    sync(faked, "--apply")
    monkeypatch.setenv("PATH", faked.env["PATH"])
    monkeypatch.setenv("FAKE", "hang")
    monkeypatch.setattr(mempalace, "PATIENCE", 3)
    found = resolver.Memory(faked.root).recall("session", provider="mempalace")
    assert (len(found["results"]), "timed out" in found["warnings"][0]["message"].lower()) == (1, True)
    (file,) = faked.home.rglob("pid")
    with pytest.raises(ProcessLookupError):
        os.kill(int(file.read_text()), 0)


def test_recall_before_any_sync_says_what_to_run(faked):
    assert "sync-provider --apply" in asked(faked.write({".memory/idle.md": IDLE}), "session")[2][0]


@pytest.fixture
def missing(faked, tmp_path):
    shutil.rmtree(tmp_path / "bin")
    if shutil.which(mempalace.COMMAND):
        pytest.skip("MemPalace is on PATH")
    faked.remember("@memory:idle", IDLE)
    return faked


def test_without_mempalace_recall_says_so(missing):
    method, keys, (warning,) = asked(missing, "session")
    assert (method, keys, "rulewalk[mempalace]" in warning) == ("words", ["@memory:idle"], True)


def test_without_mempalace_a_plan_cannot_be_applied(missing):
    before = sync(missing)
    assert "rulewalk[mempalace]" in missing.error("memory", "sync-provider", "--apply")
    assert sync(missing) == before


@pytest.fixture
def real(mono):
    """Two notes, with the real MemPalace on PATH and its model where a user of it would have that."""
    repo = mono()
    repo.env["PATH"] += os.pathsep + os.environ["TEST_MEMPALACE"]
    model = Path(download(*MODEL_FILES, "onnx/model_quantized.onnx"))
    (repo.home / MODEL).mkdir(parents=True)
    for name in MODEL_FILES:
        (repo.home / MODEL / name).symlink_to(model / name)
    (repo.home / MODEL / "model.onnx").symlink_to(model / "onnx/model_quantized.onnx")
    repo.ids = repo.remember("@memory:idle", IDLE), repo.remember("@memory:wifi", "The office wifi takes hunter2zq.")
    return repo


@needs_model
@needs_mempalace
def test_the_real_mempalace_finds_a_note_by_meaning(real):
    assert sync(real, "--apply") == (sorted(real.ids), [])
    assert asked(real, QUESTION) == ("mempalace", ["@memory:idle"], [])
    assert sorted(path.name for path in real.home.iterdir()) == [".cache", ".gitconfig"]


@needs_model
@needs_mempalace
def test_a_revoked_note_leaves_the_real_palace(real, monkeypatch):
    monkeypatch.setenv("PATH", real.env["PATH"])
    idle, wifi = real.ids
    sync(real, "--apply")
    real.memory("revoke", idle, "--why", "Wrong")
    assert sync(real, "--apply") == ([], [idle])
    (palace,) = real.home.rglob("contents.json")
    assert mempalace.search(str(palace.parent), "idle session, office wifi") == [wifi]


@needs_model
@needs_mempalace
def test_a_purge_leaves_no_text_in_the_real_palace(real):
    idle, wifi = real.ids
    sync(real, "--apply")
    assert holding(real, "hunter2zq")
    assert "sync-provider --apply" in real.out("memory", "purge", wifi, "--why", "Secret", "--yes")
    assert holding(real, "hunter2zq") == []
    assert sync(real, "--apply") == ([idle], [wifi])
    assert asked(real, QUESTION) == ("mempalace", ["@memory:idle"], [])


@needs_model
def test_a_user_without_the_model_gets_it_from_the_hub(faked):
    shutil.rmtree(faked.home / ".cache/chroma")
    faked.remember("@memory:idle", IDLE)
    sync(faked, "--apply", env=HUB_VARIABLES)
    (model,) = faked.home.rglob("model.onnx")
    assert model.stat().st_size > 20_000_000
