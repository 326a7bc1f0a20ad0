"""The public functions. Each reads the repository afresh and gives what the command of its name gives."""

import json
import os
import warnings
from pathlib import Path
from typing import Any, cast

from resolver import environment
from resolver.api.memory import Memory as Memory
from resolver.api.middleware import deepagents_middleware as deepagents_middleware
from resolver.api.types import CheckReport, Manifest, Package, Step
from resolver.model.decisions import REPORTED
from resolver.model.errors import UsageError
from resolver.model.paths import Location
from resolver.render import explain as explain_output
from resolver.render import findings, manifest, safe, style
from resolver.render import show as show_output
from resolver.render.listing import loaded
from resolver.service import check as check_service
from resolver.service import context, schemas

AnyPath = str | os.PathLike[str]


def resolve(
    *targets: AnyPath,
    step: Step = "write",
    repo: str | None = None,
    changed: str | None = None,
    root: AnyPath | None = None,
    cwd: AnyPath | None = None,
) -> Manifest:
    """The CONTEXT_MANIFEST for these paths and shortcuts, as `rulewalk resolve --json` prints it.

    Relative paths start at `cwd`, which is also the default target. A hold is a result, with
    `status == "hold"`. Wrong arguments raise `UsageError`; at step `write`, a broken policy raises
    `PolicyError` and a failure of git raises `GitError`.
    """
    result = context.resolve(_request(targets, step, root, cwd, repo, changed))
    return cast(Manifest, safe.json_value(manifest.manifest(result)))


def show(
    *targets: AnyPath,
    max_bytes: int | None = None,
    step: Step = "write",
    repo: str | None = None,
    changed: str | None = None,
    root: AnyPath | None = None,
    cwd: AnyPath | None = None,
) -> str:
    """The decisions and the text of each file, ready for a prompt, in at most `max_bytes` of UTF-8."""
    if max_bytes is not None and max_bytes < 1:
        raise UsageError(f"max_bytes is {max_bytes}; give a number of 1 or more")
    return show_output.text(context.show(_request(targets, step, root, cwd, repo, changed)), max_bytes)[0]


def deepagents_memory(
    *targets: AnyPath, virtual: bool = True, root: AnyPath | None = None, cwd: AnyPath | None = None
) -> list[str]:
    """The files that govern these paths, in reading order, for the `memory=` of `create_deep_agent`.

    They are virtual paths, for a `FilesystemBackend(root_dir=ROOT, virtual_mode=True)`, or else absolute ones.
    deepagents passes over what it cannot read, so that, a hold and a broken policy each raise a `UserWarning`.
    """
    result = context.resolve(_request(targets, "read", root, cwd))
    for outcome in result.outcomes:
        if outcome.decision.verdict == REPORTED:
            warnings.warn(f"rulewalk: {outcome.repo} requires {outcome.decision.shortcut}: hold writes", stacklevel=2)
    for notice in result.notices:
        warnings.warn(f"rulewalk: {style.notice_line(notice, style.plain)}", stacklevel=2)
    paths = []
    for file in loaded(result):
        absolute = os.path.join(result.root.path, *file.real.split("/"))
        try:
            Path(absolute).read_text("utf-8")
        except (OSError, UnicodeError):
            warnings.warn(f"rulewalk: {file.path} is left out: it is not on the disk as UTF-8", stacklevel=2)
            continue
        paths.append(f"/{file.real}" if virtual else absolute)
    return paths


def explain(*targets: AnyPath, step: Step = "write", root: AnyPath | None = None, cwd: AnyPath | None = None) -> str:
    """For one path and any shortcuts: every place looked at, and why it won or lost."""
    return explain_output.text(context.explain(_request(targets, step, root, cwd)))


def packages(path: AnyPath | None = None, *, root: AnyPath | None = None) -> list[Package]:
    """Every package of the repository that holds `path` (by default the current directory)."""
    listing = manifest.package_list(*context.packages(_location(root), _text(path)))
    return cast(list[Package], safe.json_value(listing)["packages"])


def check(
    path: AnyPath | None = None,
    *,
    base: str | None = None,
    strict: bool = False,
    allow_policy_change: bool = False,
    root: AnyPath | None = None,
) -> CheckReport:
    """The gate's findings for the repository that holds `path`, as `rulewalk check --json` prints them."""
    options = check_service.Options(base, strict, allow_policy_change=allow_policy_change)
    report = check_service.check(_location(root), options, path=_text(path), agent=environment.agent())
    return cast(CheckReport, safe.json_value(findings.as_json(report)))


def schema(name: str) -> dict[str, Any]:
    """The JSON Schema that `rulewalk schema NAME` prints."""
    return cast(dict[str, Any], json.loads(schemas.text(name)))


def _text(path: AnyPath | None) -> str | None:
    if path is None:
        return None
    return os.fspath(path)


def _location(root: AnyPath | None, cwd: AnyPath | None = None) -> Location:
    return environment.location(_text(root), _text(cwd))


def _request(
    targets: tuple[AnyPath, ...],
    step: str,
    root: AnyPath | None,
    cwd: AnyPath | None,
    repo: str | None = None,
    changed: str | None = None,
) -> context.Request:
    request = context.Request(_location(root, cwd), [os.fspath(target) for target in targets], step, changed=changed)
    if repo is None:
        return request
    return request._replace(repos=[repo])
