import ast
from pathlib import Path

import pytest
from harness import FILE, PAY, POLICY, RULE, WEB, entry, validator

import resolver


@pytest.fixture
def repo(mono):
    return mono({POLICY: entry("required", "services/*", own=True), FILE: "root", "AGENTS.md": "a"})


def test_resolve_takes_relative_and_absolute_paths(repo):
    assert resolver.resolve(WEB, repo.root / PAY, cwd=repo.root) == repo.resolve(WEB, PAY, exit=3)


def test_resolve_takes_a_shortcut_a_package_and_a_step(repo):
    printed = repo.resolve(RULE, "--repo=web", "--step=read")
    assert resolver.resolve(RULE, repo="web", step="read", root=repo.root) == printed


def test_show_gives_the_commands_text(repo):
    assert resolver.show(WEB, max_bytes=2000, cwd=repo.root) == repo.out("show", WEB, "--max-bytes", 2000)


def test_explain_gives_the_commands_text(repo):
    assert resolver.explain(PAY, RULE, cwd=repo.root) == repo.out("explain", PAY, RULE)


def test_packages_gives_the_commands_list(repo):
    assert resolver.packages(repo.root) == repo.json("packages", "packages")["packages"]


def test_check_gives_the_commands_report_each_time(repo):
    printed = repo.json("check", "check", exit=1)
    assert [resolver.check(repo.root), resolver.check(repo.root)] == [printed, printed]


def test_schema_gives_the_published_schema():
    assert resolver.schema("hint") == validator("hint").schema


def test_each_call_sees_the_files_as_they_are(repo):
    assert resolver.resolve(repo.root / PAY)["status"] == "hold"
    repo.write({f"services/pay/{FILE}": "own"})
    assert resolver.resolve(repo.root / PAY)["status"] == "proceed"


def test_a_wrong_step_is_a_usage_error(repo):
    with pytest.raises(resolver.UsageError, match="write, read, review"):
        resolver.resolve(repo.root, step="edit")


def test_an_unknown_ref_is_a_git_error(repo):
    with pytest.raises(resolver.GitError):
        resolver.resolve(changed="nope", cwd=repo.root)


def test_a_broken_policy_is_an_error_with_its_line(repo):
    repo.write({POLICY: "\noops"})
    with pytest.raises(resolver.PolicyError) as caught:
        resolver.resolve(repo.root)
    assert (caught.value.path, caught.value.line, isinstance(caught.value, resolver.RulewalkError)) == (POLICY, 2, True)


def test_the_types_have_the_keys_of_the_real_output(repo):
    manifest = resolver.resolve(repo.root / WEB)
    samples = {
        resolver.Manifest: manifest,
        resolver.ContextDecision: manifest["context_decision"],
        resolver.ContextFile: manifest["files"][0],
        resolver.RecommendedAction: manifest["context_decision"]["recommended_action"],
        resolver.Package: resolver.packages(repo.root)[0],
    }
    assert [list(kind.__annotations__) for kind in samples] == [list(sample) for sample in samples.values()]


@pytest.mark.parametrize("name", resolver.__all__)
def test_each_public_name_is_a_function_or_a_class(name):
    assert callable(getattr(resolver, name))


def test_type_checkers_see_each_public_name():
    module = ast.parse(Path(resolver.__file__).read_text())
    for_checkers = next(node for node in module.body if isinstance(node, ast.If))
    imported = [alias.name for node in for_checkers.body for alias in node.names]
    assert sorted(imported) == resolver.__all__


def test_deepagents_gets_virtual_paths_and_is_told_of_what_it_would_drop(mono):
    repo = mono({"AGENTS.md": "a", "apps/web/AGENTS.md": "w".encode("utf-16"), ".engineeringrules/x.md": "x"})
    with pytest.warns(UserWarning, match="apps/web/AGENTS.md is left out"):
        assert resolver.deepagents_memory("apps/web/a.ts", cwd=repo.root) == ["/AGENTS.md", "/.engineeringrules/x.md"]


def test_deepagents_can_get_absolute_paths(mono):
    repo = mono({"AGENTS.md": "a"})
    assert resolver.deepagents_memory(repo.root, virtual=False)[0] == str(repo.root / "AGENTS.md")
