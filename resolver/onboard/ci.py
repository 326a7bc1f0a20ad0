"""The commands that CI runs, from GitHub Actions, GitLab CI and CircleCI. Only those that a person could type."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from resolver.model.onboarding import PURPOSES
from resolver.model.paths import ROOT, normalise
from resolver.onboard import shell
from resolver.onboard.facts import Call
from resolver.onboard.sources import Sources, strings, tables
from resolver.workspace.ecosystems.folder import dig, name_at

Script = tuple[str, str]
"""Its working directory as written, and its text."""

_TYPEABLE = re.compile(r"""[\w./][\w ./:=,+*@"'-]{0,200}""")
_NOT_THE_USUAL_RUN = re.compile(
    r"\b(?:install|add|sync|docker|sudo|pip|bench|fuzz|miri|nightly)\b|--(?:version|help|doc|target|release|no-run|"
    r"no-build|shard|(?:cargo-)?profile|test|lib|examples?|manifest-path|no-default-features|collect-only)\b(?!-)|"
    r"skipTests|(?:^| )/"
)
_COMPOUND = re.compile(r"^\s*(?:if|for|while|case|pushd|function)\b|<<|\(\s*cd ", re.MULTILINE)


def calls(sources: Sources) -> dict[tuple[str, str], list[Call]]:
    """By directory and purpose, the plainest first."""
    found = defaultdict(list)
    for file, (written, script) in _scripts(sources):
        for cwd, command in _commands(written, script):
            for purpose in PURPOSES:
                if shell.does(command, purpose):
                    found[cwd, purpose].append(Call(command, cwd, (file,)))
    return {key: sorted(listed, key=lambda call: len(call.command.split())) for key, listed in found.items()}


def _commands(written: str, script: str) -> Iterator[tuple[str, str]]:
    cwd = _directory(written, ROOT)
    for line in re.split(r"\n|&&", script.replace("\\\n", " ")) if not _COMPOUND.search(script) else ():
        command = " ".join(line.split())
        if cwd is None:
            return
        if command.startswith("cd "):
            cwd = _directory(command[3:].strip("\"'"), cwd)
        elif _TYPEABLE.fullmatch(command) and _is_usual(command):
            yield cwd, command


def _is_usual(command: str) -> bool:
    return not any(
        unfit(command) for unfit in (_NOT_THE_USUAL_RUN.search, shell.rewrites, shell.watches, shell.flag_to_end)
    )


def _directory(written: str, base: str) -> str | None:
    return None if "$" in written or written.startswith(("/", "~")) else normalise(written, base)


def _scripts(sources: Sources) -> Iterator[tuple[str, Script]]:
    for file in sources.ending(".github/workflows", ".yml", ".yaml"):
        yield from ((file, script) for script in _github(sources, file))
    for job in tables(sources.table(gitlab := ".gitlab-ci.yml")):
        yield gitlab, (ROOT, "\n".join(strings(job.get("before_script")) + strings(job.get("script"))))
    for job in tables(sources.table(circle := ".circleci/config.yml", "jobs")):
        for run in (step.get("run") for step in tables(job.get("steps"))):
            text = run if isinstance(run, str) else name_at(run, "command") or ""
            yield circle, (name_at(run, "working_directory") or ROOT, text)


def _github(sources: Sources, file: str) -> Iterator[Script]:
    keys = ("defaults", "run", "working-directory")
    workflow = sources.table(file)
    for job in tables(sources.table(file, "jobs")):
        steps = tables(job.get("steps"))
        # A job that checks out some other repository, or this one elsewhere, runs commands that are not ours.
        if not any(dig(step, "with", "repository") or _is_moved_checkout(step) for step in steps):
            for step in steps:
                cwd = name_at(step, "working-directory") or name_at(job, *keys) or name_at(workflow, *keys)
                yield cwd or ROOT, name_at(step, "run") or ""


def _is_moved_checkout(step: object) -> bool:
    return "/checkout" in (name_at(step, "uses") or "") and bool(dig(step, "with", "path"))
