"""The CONTEXT_MANIFEST and the package list as JSON values. `schemas/` describes each."""

from collections.abc import Iterable
from typing import Any

from resolver.formats.policy_entry import entry_text
from resolver.model.decisions import FileUse
from resolver.model.errors import Notice
from resolver.model.packages import Package
from resolver.resolution.recommendation import recommend
from resolver.resolution.result import Result, SharedDecision

Json = dict[str, Any]


def manifest(result: Result) -> Json:
    worst = result.most_severe
    return {
        "kind": "CONTEXT_MANIFEST",
        "v": 1,
        "root": result.root.path,
        "step": result.step,
        "status": "hold" if result.held_paths else "proceed",
        "held_paths": result.held_paths,
        "context_decision": worst and _decision(worst),
        "context_decisions": [_decision(outcome) for outcome in result.outcomes],
        "files": [_file(use) for use in result.files],
        "warnings": warnings(result.notices),
    }


def package_list(packages: Iterable[Package], notices: Iterable[Notice]) -> Json:
    rows = [
        {"path": p.path, "name": p.name, "ecosystems": list(p.ecosystems), "origin": p.origin, "role": p.role}
        for p in packages
    ]
    return {"v": 1, "packages": rows, "warnings": warnings(notices)}


def warnings(notices: Iterable[Notice]) -> list[Json]:
    return [{"code": n.code, "message": n.message, "path": n.path, "line": n.line} for n in notices]


def _decision(outcome: SharedDecision) -> Json:
    decision = outcome.decision
    recommendation = recommend(decision)
    mention = outcome.mention
    entry = decision.entry
    verdict = decision.verdict
    return {
        "shortcut": str(decision.shortcut),
        "repo": outcome.repo,
        "repo_path": decision.package,
        "paths": outcome.paths,
        "decision": verdict.decision,
        "source": verdict.source,
        "action": verdict.action,
        "why": entry and entry.why,
        "approved": entry and entry.approved,
        "until": entry and entry.until,
        "file": decision.file,
        "pack": decision.pack,
        "shadowed": list(outcome.shadowed),
        "other_worktrees": outcome.other_worktrees,
        "referenced_by": mention and {"path": mention[0], "line": mention[1]},
        "recommended_action": recommendation
        and {"create": recommendation.create, "seed": recommendation.seed, "declare": entry_text(recommendation.entry)},
    }


def _file(use: FileUse) -> Json:
    file = use.document
    row = {"path": file.path, "kind": file.kind, "state": use.state, "bytes": None, "sha256": None}
    if file.problem:
        return row | {"reason": use.reason}
    return row | {"bytes": file.size, "sha256": file.sha256, "reason": use.reason}
