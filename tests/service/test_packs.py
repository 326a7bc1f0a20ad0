"""`rulewalk pack`."""

import functools
import hashlib
import http.server
import os
import subprocess
import threading

import pytest
from harness import AGENT, PAY, POLICY, TOKEN, Link, linux_only, loaded, posix_only
from packs import COPY, LOCK, RULES, SECURITY, adopt, locked, publish, requires

from resolver.model.errors import Refused
from resolver.model.paths import Location
from resolver.service import packs
from resolver.system import files

PACKS_FILE = f"{COPY}/{SECURITY}"
MEGABYTE = "a" * (1 << 20)


def head(repo):
    return repo.git("rev-parse", "HEAD").strip()


def release(shared, text="Never log cards or names.\n", tag="v2"):
    shared.write({SECURITY: text}).commit()
    shared.git("tag", "-am", tag, tag)


def refused(repo, *arguments, exit, **options):
    """The reason for a refusal, which must have left no trace."""
    before = repo.snapshot(), sorted(os.listdir(repo.root)), sorted(os.listdir(repo.root / ".git"))
    error = repo.error("pack", *arguments, exit=exit, **options)
    assert (repo.snapshot(), sorted(os.listdir(repo.root)), sorted(os.listdir(repo.root / ".git"))) == before
    return error


class TestAdd:
    def test_a_pack_that_would_make_the_lock_too_large_is_refused(self, mono):
        repo = mono()
        adopt(repo)
        entries = "".join(f'".memory/{n:0960}.md" = "{"0" * 64}"\n' for n in range(1005))
        repo.write({LOCK: repo.read(LOCK) + entries})
        publish(repo, {f".memory/{n:0100}.md": "x" for n in range(100)}, "other")
        assert "the lock would be larger" in refused(repo, "add", "../other", exit=1)

    def test_the_lock_pins_the_url_the_commit_and_each_hash(self, mono):
        repo = mono()
        shared = publish(repo)
        repo.run("pack", "add", shared.root.as_uri(), "--ref", "v1")
        digest = hashlib.sha256(RULES[SECURITY].encode()).hexdigest()
        pinned = {"name": "company", "url": shared.root.as_uri(), "ref": "v1", "commit": head(shared)}
        assert locked(repo) == [{**pinned, "files": {SECURITY: digest}}]

    def test_only_context_files_are_copied(self, mono):
        repo = mono()
        context = {**RULES, **requires("**"), ".memory/deep/note.md": "Note"}
        others = ["README.md", "AGENTS.md", ".engineeringrules/run.sh", ".memory/.review/a.md", f"sub/{SECURITY}"]
        publish(repo, {**context, **dict.fromkeys(others, "x")})
        before = repo.snapshot()
        out = repo.out("pack", "add", "../company")
        assert set(repo.snapshot()) - set(before) == {LOCK, *(f"{COPY}/{name}" for name in context)}
        assert ".engineeringrules/run.sh is not copied" in out

    @pytest.mark.parametrize("written", ["packs/pci", "./packs/pci/", "packs\\pci"])
    def test_a_folder_is_a_pack_and_names_it(self, mono, written):
        repo = mono()
        adopt(repo, {f"packs/pci/{SECURITY}": "PCI", **RULES}, "company", "--path", written)
        assert repo.read(f".context-packs/pci/{SECURITY}") == "PCI"

    @pytest.mark.parametrize("ref", ["v1", "old", "refs/tags/v1", 40, 8])
    def test_a_ref_is_a_tag_a_branch_or_a_commit(self, mono, ref):
        repo = mono()
        shared = publish(repo)
        shared.git("branch", "old")
        first = head(shared)
        release(shared)
        repo.run("pack", "add", "../company", "--ref", first[:ref] if isinstance(ref, int) else ref)
        assert (locked(repo)[0]["commit"], repo.read(PACKS_FILE)) == (first, RULES[SECURITY])

    @pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
    def test_a_file_in_any_language_and_encoding_is_copied_as_it_is(self, mono, codec):
        repo = mono()
        saved = "Café\r\n".encode(codec)
        adopt(repo, {".EngineeringRules/安全 rules.md": saved})
        assert (repo.root / COPY / ".engineeringrules/安全 rules.md").read_bytes() == saved
        assert locked(repo)[0]["files"] == {
            ".engineeringrules/安全 rules.md": hashlib.sha256("Café\n".encode()).hexdigest()
        }

    def test_a_repository_outside_git_can_take_a_pack(self, mono):
        repo = mono()
        publish(repo)
        plain = repo.at("../plain").write({POLICY: ""})
        plain.run("pack", "add", "../company")
        assert loaded(plain.resolve("a.py")) == [PACKS_FILE]

    def test_a_relative_path_is_stored_from_the_root(self, mono):
        repo = mono()
        publish(repo)
        repo.run("pack", "add", "../../../company", cwd="apps/web")
        assert locked(repo)[0]["url"] == "../company"

    def test_the_users_git_settings_for_this_folder_apply(self, mono):
        repo = mono()
        shared = publish(repo)
        repo.git("config", "-f", repo.home / "work", f"url.{shared.root.as_uri()}.insteadOf", "work:rules")
        repo.git("config", "--global", f"includeIf.gitdir:{repo.root.as_posix()}/.path", repo.home / "work")
        repo.run("pack", "add", "work:rules")
        assert (locked(repo)[0]["url"], locked(repo)[0]["name"]) == ("work:rules", "rules")

    def test_a_note_that_the_pack_withholds_is_not_copied(self, mono):
        repo = mono()
        shared = publish(repo, {"limits.py": "TRIES = 3\n"})
        shared.remember("@memory:tries", "Three tries.", "--evidence", "limits.py:1")
        shared.remember("@memory:cards", "Tokenise cards.")
        shared.write({"limits.py": "TRIES = 5\n"}).commit()
        assert "withholds it as stale" in repo.out("pack", "add", "../company")
        assert list(locked(repo)[0]["files"]) == [".memory/cards.md"]
        assert loaded(repo.resolve("@memory:cards", PAY)) == [f"{COPY}/.memory/cards.md"]

    @pytest.mark.parametrize(
        ("ours", "theirs", "said"),
        [
            ({}, requires("services/*"), "writes are now held in services/pay, for lack of @rule:security"),
            ({}, requires("**", decision="exempt"), f"{POLICY}:1: this exempt entry is passed over"),
            ({}, {POLICY: '[hooks]\ncontext_edits = "allow"'}, "its settings are passed over"),
            ({SECURITY: "Ours"}, RULES, f"{SECURITY} takes the place of {PACKS_FILE}"),
            ({".gitignore": "*.lock"}, RULES, f"git ignores {LOCK}"),
        ],
    )
    def test_an_effect_that_may_surprise_is_pointed_out(self, mono, ours, theirs, said):
        repo = mono(ours)
        publish(repo, theirs)
        assert said.replace("are now", "would be") in repo.out("pack", "add", "../company", "--dry-run")
        assert said in repo.out("pack", "add", "../company")

    def test_a_dry_run_tells_of_the_holds_that_an_update_would_bring(self, mono):
        repo = mono()
        adopt(repo, RULES | requires("services/*")).write({SECURITY: None}).commit()
        assert "would be held in services/pay" in repo.out("pack", "update", "--dry-run")

    def test_a_dry_run_tells_of_the_holds_that_a_removal_would_bring(self, mono):
        repo = mono(requires("services/*"))
        adopt(repo)
        assert "would be held in services/pay" in repo.out("pack", "remove", "company", "--dry-run")

    def test_a_dry_run_tells_of_an_edit_that_would_be_replaced(self, mono):
        repo = mono()
        adopt(repo)
        assert "would be put aside" in repo.write({PACKS_FILE: "My edit"}).out("pack", "update", "--dry-run")
        assert repo.read(PACKS_FILE) == "My edit"

    def test_parallel_writers_lose_no_pack(self, mono):
        repo = mono()
        publish(repo)
        calls = [repo.start("pack", "add", "../company", "--name", name, stdout=subprocess.DEVNULL) for name in "abc"]
        assert [call.wait() for call in calls] == [0, 0, 0]
        assert sorted(pack["name"] for pack in locked(repo)) == ["a", "b", "c"]


class TestRefusals:
    @pytest.mark.parametrize(
        ("arguments", "said"),
        [
            (["../nowhere"], "cannot be fetched"),
            ([""], "not a git URL"),
            (["--", "--upload-pack=touch ran"], "not a git URL"),
            (["ext::touch ran"], "not a git URL"),
            (["../company", "--ref", "v9"], "v9 cannot be fetched"),
            (["../company", "--ref", "abcdef12"], "no such commit"),
            (["../company", "--ref=--upload-pack=true"], "not a ref"),
            (["../company", "--ref", "main:refs/heads/x"], "not a ref"),
            (["../company", "--path", "../mono"], "leaves the pack's repository"),
            (["../company", "--path", "/etc"], "leaves the pack's repository"),
            (["../company", "--path", "typo"], "has no folder typo"),
            (["../company", "--name", "../up"], "cannot be called"),
            (["../mono"], "name the pack's folder with --path"),
            ([f"../company?token={TOKEN}", "--name", "x"], "holds a credential"),
        ],
    )
    def test_bad_arguments_exit_2(self, mono, arguments, said):
        repo = mono()
        publish(repo)
        assert said in refused(repo, "add", *arguments, exit=2)

    @pytest.mark.parametrize(
        ("content", "said"),
        [
            pytest.param({".engineeringrules/a.md": Link("security.md")}, "is a link", marks=posix_only),
            pytest.param({".memory": Link(".engineeringrules")}, "is a link", marks=posix_only),
            pytest.param({POLICY: Link("../x.toml")}, "is a link", marks=posix_only),
            pytest.param(
                {".engineeringrules/..\\..\\a.md": "x", ".memory/a\\..\\b.md": "x"}, "system", marks=linux_only
            ),
            pytest.param({".engineeringrules/Security.md": "x"}, "letter case", marks=linux_only),
            ({".memory/a.md": f"One\n{TOKEN}"}, ".memory/a.md:2 holds"),
            ({POLICY: f"# {TOKEN}"}, f"{POLICY}:1 holds"),
            ({".memory/a.md": MEGABYTE + "a"}, "larger than 1 MiB"),
            ({f".memory/{n}.md": MEGABYTE for n in range(8)}, "8 MiB in all"),
            ({f".memory/{n}.md": "x" for n in range(1000)}, "1,001 context files"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_a_pack_that_is_unsafe_or_too_large_is_refused(self, mono, content, said):
        repo = mono()
        publish(repo, {**RULES, **content})
        error = refused(repo, "add", "../company", exit=1)
        assert said in error and TOKEN not in error

    @posix_only
    def test_a_folder_behind_a_link_is_refused(self, mono):
        repo = mono()
        publish(repo, {f"real/{SECURITY}": "x", "alias": Link("real")})
        assert "alias is a link" in refused(repo, "add", "../company", "--path", "alias", exit=1)

    def test_a_submodule_among_the_rules_is_refused(self, mono):
        repo = mono()
        shared = publish(repo)
        shared.git("update-index", "--add", "--cacheinfo", f"160000,{head(shared)},.engineeringrules/more")
        shared.git("commit", "-qm", "Add")
        assert "is a submodule" in refused(repo, "add", "../company", exit=1)

    def test_a_path_that_climbs_out_is_refused(self, mono):
        repo = mono()
        shared = publish(repo)
        tree = shared.git("rev-parse", "HEAD:.engineeringrules").strip()
        for name in ("..", ".memory"):
            row = f"040000 tree {tree}\t{name}\n".encode()
            tree = subprocess.check_output(["git", "mktree"], input=row, cwd=shared.root).decode().strip()
        shared.git("branch", "odd", shared.git("commit-tree", "-m", "Odd", tree).strip())
        assert "leaves its folder" in refused(repo, "add", "../company", "--ref", "odd", exit=1)

    def test_a_broken_policy_is_named_with_its_line(self, mono):
        repo = mono()
        publish(repo, {POLICY: "version = 1\noops"})
        assert f"{POLICY}:2: not valid TOML" in refused(repo, "add", "../company", exit=2)

    def test_a_name_is_used_once(self, mono):
        repo = mono()
        adopt(repo)
        assert "already" in refused(repo, "add", "../company", "--name", "Company", exit=1)

    @pytest.mark.parametrize("call", [("add", "../company", "--name", "two"), ("update",), ("remove", "company")])
    def test_an_agent_may_not_change_the_packs(self, mono, call):
        repo = mono()
        adopt(repo)
        assert "only a person" in refused(repo, *call, exit=1, env=AGENT)

    @posix_only
    def test_nothing_is_written_through_a_link(self, mono):
        repo = mono({".context-packs": Link("apps")})
        publish(repo)
        assert "not a plain directory" in refused(repo, "add", "../company", exit=1)

    def test_a_sparse_checkout_must_hold_the_packs(self, mono):
        repo = mono()
        adopt(repo)
        repo.git("sparse-checkout", "set", "apps")
        assert "git sparse-checkout add" in refused(repo, "remove", "company", exit=1)

    def test_a_url_in_the_lock_is_never_an_option(self, mono):
        repo = mono()
        adopt(repo)
        repo.write({LOCK: repo.read(LOCK).replace("../company", "--upload-pack=touch ran:x")})
        assert "not a git URL" in refused(repo, "update", exit=2)

    def test_one_refused_pack_stops_the_whole_update(self, mono):
        repo = mono()
        release(adopt(repo))
        release(adopt(repo, name="team"), TOKEN)
        assert "the pack team is refused" in refused(repo, "update", exit=1)

    def test_a_failed_write_is_undone(self, mono, monkeypatch):
        repo = mono()
        release(adopt(repo))
        write = files.write

        def fail_at_the_lock(path, data, parents=False):
            if path.endswith(LOCK):
                raise OSError(28, "No space left on device")
            write(path, data, parents)

        monkeypatch.setattr(files, "write", fail_at_the_lock)
        with pytest.raises(Refused, match="No space left"):
            packs.update(Location(str(repo.root)), None)
        assert repo.git("status", "--porcelain", "--ignored") == ""


class TestOverHttp:
    @pytest.fixture
    def served(self, mono):
        """A repository, and the address of a file server on this machine that has the pack and wants a password."""
        repo = mono()
        shared = publish(repo)
        shared.git("update-server-info")

        class Handler(http.server.SimpleHTTPRequestHandler):
            def do_GET(self):
                if self.headers["Authorization"] == "Basic YW5uOmh1bnRlcjI=":  # ann:hunter2
                    return super().do_GET()
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="packs"')
                return self.end_headers()

            def log_message(self, *_):
                pass

        repo.env["GIT_TERMINAL_PROMPT"] = "0"
        handler = functools.partial(Handler, directory=shared.root.parent)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever).start()
            yield repo, f"127.0.0.1:{server.server_port}/company/.git"
            server.shutdown()

    def test_a_password_is_used_and_never_stored(self, served):
        repo, address = served
        out = repo.out("pack", "add", f"http://ann:hunter2@{address}")
        stored = b"".join(path.read_bytes() for path in repo.root.rglob("*") if path.is_file())
        assert (locked(repo)[0]["url"], locked(repo)[0]["name"]) == (f"http://{address}", "company")
        assert b"hunter2" not in stored and "hunter2" not in out

    @pytest.mark.parametrize("user", ["ann:wrong-word", "wrong-word"])
    def test_a_password_is_not_in_an_error(self, served, user):
        repo, address = served
        assert "wrong-word" not in refused(repo, "add", f"http://{user}@{address}", exit=2)

    @posix_only
    def test_the_users_credential_helper_opens_a_private_pack(self, served):
        repo, address = served
        (repo.home / ".git-credentials").write_text(f"http://ann:hunter2@{address.partition('/')[0]}\n")
        repo.git("config", "--global", "credential.helper", "store")
        repo.run("pack", "add", f"http://{address}")
        assert repo.read(PACKS_FILE) == RULES[SECURITY]


class TestUpdate:
    def test_a_branch_is_followed_and_the_change_is_an_ordinary_diff(self, mono):
        repo = mono()
        shared = adopt(repo, {**RULES, ".memory/old/a.md": "Old", ".memory/same.md": "Same"})
        shared.write({SECURITY: "New", ".memory/old/a.md": None, ".memory/new.md": "New note"}).commit()
        repo.run("pack", "update")
        changed = [f" M {PACKS_FILE}", f" D {COPY}/.memory/old/a.md", f" M {LOCK}", f"?? {COPY}/.memory/new.md"]
        assert repo.git("status", "--porcelain").splitlines() == changed
        assert locked(repo)[0]["commit"] == head(shared)

    def test_a_tag_stays_where_it_is(self, mono):
        repo = mono()
        release(adopt(repo, RULES, "company", "--ref", "v1"))
        assert "v2 is newer: rulewalk pack update company --ref v2" in repo.out("pack", "update")
        assert repo.git("status", "--porcelain") == ""

    def test_the_newest_tag_is_up_to_date(self, mono):
        repo = mono()
        adopt(repo, RULES, "company", "--ref", "v1")
        assert "company is up to date" in repo.out("pack", "update")

    def test_a_new_ref_is_pinned_by_its_commit_and_keeps_the_order(self, mono):
        repo = mono()
        shared = adopt(repo, RULES, "company", "--ref", "v1")
        adopt(repo, name="team")
        release(shared)
        repo.run("pack", "update", "company", "--ref", "v2")
        first, second = locked(repo)
        assert (first["ref"], first["commit"], second["name"]) == ("v2", head(shared), "team")

    def test_a_ref_is_for_one_pack(self, mono):
        repo = mono()
        adopt(repo)
        adopt(repo, name="team")
        assert "--ref is for one pack" in refused(repo, "update", "--ref", "v1", exit=2)

    def test_a_dry_run_shows_the_diff_and_changes_nothing_even_for_an_agent(self, mono):
        repo = mono()
        release(adopt(repo))
        assert "\n-Never log cards.\n+Never log cards or names.\n" in repo.out("pack", "update", "--dry-run", env=AGENT)
        assert repo.git("status", "--porcelain") == ""

    def test_an_edited_copy_is_restored_and_the_edit_is_kept_aside(self, mono):
        repo = mono()
        adopt(repo)
        out = repo.write({PACKS_FILE: "My edit", f"{COPY}/extra.txt": "Mine"}).out("pack", "update")
        kept = repo.at(out.partition("is kept in ")[2].partition("\n")[0])
        assert (kept.read(PACKS_FILE), kept.read(f"{COPY}/extra.txt")) == ("My edit", "Mine")
        assert repo.git("status", "--porcelain") == ""

    def test_an_unknown_name_gets_a_suggestion(self, mono):
        repo = mono()
        adopt(repo)
        assert "did you mean 'company'?" in refused(repo, "update", "compny", exit=2)


class TestList:
    def test_it_needs_no_network_and_marks_an_edited_copy(self, mono):
        repo = mono()
        shared = adopt(repo, RULES, "company", "--ref", "v1")
        commit = head(shared)[:12]
        shared.root.rename(shared.root.with_name("gone"))
        row = repo.write({PACKS_FILE: "Edited"}).out("pack", "list").splitlines()[1]
        assert row.split(maxsplit=5) == ["company", "v1", commit, "1", "../company", "the copy is modified"]

    def test_outdated_lists_only_the_packs_whose_ref_has_moved(self, mono):
        repo = mono()
        adopt(repo, name="team")
        shared = adopt(repo)
        release(shared)
        out = repo.out("pack", "list", "--outdated")
        assert f"now at {head(shared)[:12]}" in out and "team" not in out

    def test_outdated_names_the_newest_version_tag(self, mono):
        repo = mono()
        shared = adopt(repo, RULES, "company", "--ref", "v1")
        for tag in ("v1.9", "v1.10", "v2-rc1", "other-3"):
            release(shared, tag, tag)
        assert repo.out("pack", "list", "--outdated").endswith("  v1.10 is newer\n")

    @pytest.mark.parametrize("ref", ["v2", 10])
    def test_an_annotated_tag_or_a_commit_is_not_behind(self, mono, ref):
        repo = mono()
        shared = publish(repo)
        release(shared)
        repo.run("pack", "add", "../company", "--ref", head(shared)[:ref] if ref == 10 else ref)
        assert repo.out("pack", "list", "--outdated") == "No pack is behind.\n"

    def test_a_commit_beside_the_packs_folder_does_not_outdate_it(self, mono):
        repo = mono()
        adopt(repo, {f"pci/{SECURITY}": "x"}, "company", "--path", "pci").write({"README.md": "x"}).commit()
        assert repo.out("pack", "list", "--outdated") == "No pack is behind.\n"


class TestRemove:
    def test_the_last_pack_leaves_nothing_behind(self, mono):
        repo = mono()
        before = sorted(os.listdir(repo.root))
        adopt(repo)
        repo.run("pack", "remove", "company")
        assert sorted(os.listdir(repo.root)) == before

    def test_other_packs_stay(self, mono):
        repo = mono()
        adopt(repo)
        adopt(repo, name="team")
        repo.run("pack", "remove", "team")
        assert ([pack["name"] for pack in locked(repo)], os.listdir(repo.root / ".context-packs")) == (["company"],) * 2
