import unicodedata

import pytest
from harness import PAY, TOKEN, WEB
from hypothesis import given
from hypothesis import strategies as st
from payloads import edit

from resolver.model.paths import Location
from resolver.service.recall import recall

USES_PAY = {"apps/web/package.json": '{"name": "@acme/web", "dependencies": {"@acme/pay": "workspace:*"}}'}


def test_words_are_stemmed_and_the_better_match_comes_first(mono):
    repo = mono({".memory/a.md": "Nothing, or a retry.", ".memory/b.md": "A charge is retried; retrying stops."})
    assert repo.recall("retries charges")[0] == ["@memory:b", "@memory:a"]


@pytest.fixture
def briefed(mono):
    repo = mono({"pay.py": "RETRIES = 3\n"})
    repo.remember("@memory:repo", "A shop that retries charges.", "--evidence", "pay.py:1")
    return repo


@pytest.mark.parametrize(
    ("path", "text", "basis"),
    [
        ("other.py", "", "(current: pay.py:1-1)"),
        ("pay.py", "RETRIES = 5\n", "(stale: pay.py:1-1)"),
        (".memory/repository-context.md", "A person says that it retries.\n", "(unchecked)"),
    ],
)
def test_the_brief_is_as_fresh_as_its_record_until_a_person_rewrites_it(briefed, path, text, basis):
    (briefed.root / path).write_text(text)
    assert basis in briefed.run("memory", "recall", "retries").stdout


def test_the_limit_is_kept(mono):
    repo = mono({".memory/a.md": "retry", ".memory/b.md": "retry"})
    assert repo.recall("retry", "--limit", "1")[0] == ["@memory:a"]


@pytest.mark.parametrize("query", ["limit", "backoff"])
def test_the_key_and_the_cues_are_searched(mono, query):
    repo = mono()
    repo.remember("@memory:limits", "Three at most.", "--cue", "backoff")
    assert repo.recall(query)[0] == ["@memory:limits"]


NOTES = {
    "en": "CI fails when the bundle is over what it was.",
    "de": "Der Café-Betrieb ist von acht bis zehn geöffnet.",
    "camel": "Call refreshAccessToken under a mutex, also on GitHub.",
    "snake": "Set MAX_RETRIES to three.",
    "prose": "The idle timeout is short.",
    "zh": "退款是需要经理批准的。",
    "ja": "レスポンスは三回まで再試行するのです。",
    "ko": "환불은 팀장의 승인을 받아야 합니다.",
    "th": "การคืนเงินต้องได้รับอนุมัติ",
}


@pytest.fixture
def noted(mono):
    return mono({f".memory/{key}.md": text for key, text in NOTES.items()})


@pytest.mark.parametrize(
    ("query", "key"),
    [
        ("CAFE", "de"),
        ("access tokens", "camel"),
        ("refresh_access_token", "camel"),
        ("github", "camel"),
        ("maxRetries", "snake"),
        ("idleTimeout", "prose"),
        ("怎么退款", "zh"),
        ("再試行", "ja"),
        ("ﾚｽﾎﾟﾝｽ", "ja"),
        ("환불", "ko"),
        ("환불을 어떻게 합니까", "ko"),
        (unicodedata.normalize("NFD", "승인"), "ko"),
        ("คืนเงิน", "th"),
    ],
)
def test_a_word_is_found_in_any_form_and_script(noted, query, key):
    assert noted.recall(query)[0] == [f"@memory:{key}"]


@pytest.mark.parametrize(
    "query",
    [
        "What is the capital of France?",
        "when is it over",
        "Was ist die Hauptstadt von Frankreich?",
        "法国的首都是什么",
        "フランスの首都はどこなのですか",
        "프랑스의 수도를 설명합니다",
    ],
)
def test_words_of_no_substance_match_nothing(noted, query):
    assert noted.recall(query) == ([], [])


def test_an_everyday_verb_ranks_but_is_no_match_beside_other_words(mono):
    repo = mono({".memory/a.md": "Run lint.", ".memory/b.md": "Run make lint.", ".memory/c.md": "Make it short."})
    repo.write({f".memory/other{number}.md": "Other." for number in range(5)})
    assert repo.recall("How do bees make honey?")[0] == []
    assert repo.recall("make lint")[0] == ["@memory:b", "@memory:a"]
    assert len(repo.recall("make")[0]) == 2


def test_a_path_narrows_recall_to_the_packages_above_it(mono):
    repo = mono({".memory/a.md": "word", "apps/web/.memory/b.md": "word", "apps/admin/.memory/c.md": "word"})
    assert repo.recall("word", "--path", WEB)[0] == ["@memory:a", "@memory:b"]


def test_the_current_directory_does_not_narrow_recall(mono):
    repo = mono({"apps/admin/.memory/c.md": "word"})
    assert repo.recall("word", cwd="apps/web")[0] == ["@memory:c"]


def test_a_path_reaches_the_packages_that_it_depends_on_after_its_own(mono):
    notes = {
        "services/pay/src/.memory/fees.md": "Fees, fees and fees.",
        "apps/admin/.memory/audit.md": "Fees are audited.",
        "apps/web/.memory/shown.md": "The page shows the total, with tax and any fee.",
    }
    assert mono(USES_PAY | notes).recall("fees", "--path", WEB)[0] == ["@memory:shown", "@memory:fees"]


def test_a_path_does_not_reach_the_packages_that_depend_on_it(mono):
    assert mono({**USES_PAY, "apps/web/.memory/shown.md": "Fees."}).recall("fees", "--path", PAY)[0] == []


def test_a_manifest_that_cannot_be_read_is_named(mono):
    found = mono({"apps/web/package.json": "{"}).json("recall", "memory", "recall", "fees", "--path", WEB)
    assert [(w["code"], w["path"]) for w in found["warnings"]] == [("manifest-invalid", "apps/web/package.json")]


def test_a_credential_in_a_hand_written_note_is_redacted(mono):
    repo = mono({".memory/deploy.md": f"Deploy with {TOKEN} today."})
    (hit,) = repo.json("recall", "memory", "recall", "deploy")["results"]
    assert hit["text"] == "Deploy with [redacted] today."


@pytest.fixture
def alpha(mono):
    return mono({".memory/note.md": "alpha"})


@given(
    st.lists(
        st.sampled_from(['"', "*", "-", "NEAR(", "AND", "NOT", ":", "^", "\0", "\udcff", "_"]) | st.text(max_size=3)
    )
)
def test_any_query_is_safe(alpha, words):
    found = recall(Location(str(alpha.root)), " ".join([*words, "alpha"]), unchanged=True)
    assert [hit.text for hit in found.results] == ["alpha"]


def test_show_and_hooks_list_active_notes_briefly_and_never_their_text(mono):
    repo = mono({f".memory/many/n{n:03}.md": "WORDS HERE" for n in range(100)})
    repo.remember("@memory:near", "WORDS HERE", "--repo", "apps/web", "--cue", "a cue")
    repo.remember("@memory:stale", "WORDS HERE", "--repo", "apps/web", "--evidence", WEB)
    repo.remember("@memory:far", "WORDS HERE", "--repo", "apps/admin")
    repo.propose("@memory:waiting", "WORDS HERE", "--repo", "apps/web")
    repo.write({WEB: "changed"})
    for output in (repo.out("show", WEB), edit(repo, "claude", WEB).context):
        listed = [line.strip() for line in output.partition("Notes in scope")[2].split("\n\n")[0].splitlines()[1:]]
        assert listed == ["@memory:near (a cue)", *(f"@memory:many/n{n:03}" for n in range(11)), "and up to 89 more"]
        assert "WORDS HERE" not in output
