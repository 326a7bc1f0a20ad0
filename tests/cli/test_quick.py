"""The calls that are answered before click loads."""

import json
import os
import subprocess
import sys

import click
from harness import FILE, POLICY, WEB, entry
from hypothesis import assume, given
from hypothesis import strategies as st

from resolver.cli import context, quick

WORDS = ["a", "@rule:x", "--json", "--stdin", "-z", "--step", "read", "--step=review", "--repo", "--repo=b", "--root"]
WORDS += ["--changed", "--max-bytes", "5", "0", "--", "-", "", "--json=1", "--root="]
WATCH = """
import json, os, sys
listed = []
sys.addaudithook(lambda event, details: event == "os.scandir" and listed.append(os.path.relpath(details[0])))
from resolver.cli import quick
assert quick.run(sys.argv[1:]) == 0
inside = sorted(path for path in listed if ".." not in path)
compiled = [one.__name__ for one in tuple.__subclasses__() if "resolver" in one.__module__ and hasattr(one, "_make")]
print(json.dumps({"modules": list(sys.modules), "listed": inside, "compiled": compiled}), file=sys.stderr)
"""


@given(st.sampled_from([context.resolve_command, context.show_command]), st.lists(st.sampled_from(WORDS), max_size=5))
def test_the_quick_parser_agrees_with_click(command, words):
    options = quick.parse(command.name, words)
    assume(options is not None)
    parsed = click.Context(command)
    command.parse_args(parsed, list(words))
    assert quick.ResolveArguments(**options) == quick.ResolveArguments(**parsed.params)


def watch_a_warm_call(mono):
    rule = "---\npaths: '*.ts'\n---\n@memory:repo"
    repo = mono({POLICY: entry("required", "services/*"), FILE: rule, "AGENTS.md": "a", ".gitignore": "*.log"})
    repo.run("resolve", WEB)
    call = [sys.executable, "-c", WATCH, "resolve", WEB, "--json"]
    done = subprocess.run(call, cwd=repo.root, env=repo.env, capture_output=True, text=True, check=True)
    return json.loads(done.stderr)


def test_a_warm_call_imports_nothing_slow(mono):
    slow = {"click", "dataclasses", "jsonschema", "pathlib", "pathspec", "platformdirs", "subprocess", "tomli", "yaml"}
    assert slow & set(watch_a_warm_call(mono)["modules"]) == set()


def test_a_warm_call_compiles_only_the_tuple_that_lends_its_getters(mono):
    assert watch_a_warm_call(mono)["compiled"] == ["_Widest"]


def test_a_call_lists_only_the_ancestors_of_its_target(mono):
    ancestors = (".", ".engineeringrules", "apps", "apps/web", "apps/web/src")
    assert watch_a_warm_call(mono)["listed"] == [os.path.normpath(path) for path in ancestors]


def test_a_call_leaves_the_work_tree_as_it_was(mono):
    repo = mono({POLICY: entry("required", "services/*")})
    repo.run("resolve", WEB)
    assert repo.git("status", "--porcelain", "--ignored") == ""
