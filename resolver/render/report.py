"""What `report` prints: the section with which an agent ends its work. It reads as Markdown and as plain text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from resolver.model.decisions import LOADED
from resolver.model.errors import Notice
from resolver.render import decisions, safe, style
from resolver.render.show import OVER_BUDGET

Json = dict[str, Any]


@dataclass(frozen=True)
class Since:
    root: str
    head: str | None
    changes: dict[str, str]
    """For each context file that differs, how."""
    closed: list[int]
    """The positions of the decisions whose gap is no longer one."""


def text(manifest: Json, since: Since) -> str:
    found = manifest["context_decisions"]
    gaps = [d for n, d in enumerate(found) if d["decision"] in ("proceed", "hold") and n not in since.closed]
    closed = [f"{found[n]['shortcut']} for {found[n]['repo']} is no longer missing" for n in since.closed]
    changes = [f"{path} {how}" for path, how in since.changes.items()] + closed
    notices = (Notice(w["code"], w["message"], w["path"], w["line"]) for w in manifest["warnings"])
    sections = {
        "Context used": [use["path"] for use in manifest["files"] if use["state"] == LOADED] or ["none"],
        "Left out for lack of room": [use["path"] for use in manifest["files"] if use["reason"] == OVER_BUDGET],
        "Not needed": [_exempt(decision) for decision in found if decision["decision"] == "exempt"],
        "Held, and not written": manifest["held_paths"],
        "Warnings": [style.notice_line(notice, style.plain) for notice in notices],
        "Changed since it was recorded": changes,
    }
    lines = [
        "## Repository context",
        "",
        safe.line(_origin(manifest, since) + " No context has changed." * (not changes)),
    ]
    for title, items in sections.items():
        lines += ["", f"{title}:", *(f"- {safe.line(item)}" for item in items)] if items else []
    actions = dict.fromkeys(f"- {_action(gap)}" for gap in gaps if gap["recommended_action"])
    return "\n".join([*lines, "", *(["Gaps:", *actions] if actions else ["No gaps."]), ""])


def _origin(manifest: Json, since: Since) -> str:
    if not (calls := manifest.get("recorded")):
        return "From one call."
    who = style.some(list(dict.fromkeys(call["agent"] or call["by"] or "someone" for call in calls)))
    paths = style.counted(len({path for call in calls for path in call["paths"]}), "path")
    head = calls[-1]["head"]
    at = f" at {head[:10]}" if head else ""
    moved = f" HEAD is now {since.head[:10]}." if head and since.head and head != since.head else ""
    elsewhere = f" It was recorded in {manifest['root']}, and is compared with {since.root}."
    origin = f"{style.counted(len(calls), 'call')} on {paths} by {who}, the last on {calls[-1]['at']}{at}.{moved}"
    return origin + elsewhere if since.root != manifest["root"] else origin


def _exempt(decision: Json) -> str:
    return f"{decision['shortcut']} for {decision['repo']}: {decision['why'] or 'its scope leaves the paths out'}"


def _action(gap: Json) -> str:
    subject = f"{gap['shortcut']} for {gap['repo']}{' (required)' * (gap['source'] == 'declared')}"
    mention = gap["referenced_by"] and (gap["referenced_by"]["path"], gap["referenced_by"]["line"])
    return decisions.recommended(
        subject, gap["recommended_action"]["create"], mention, gap["other_worktrees"], style.plain
    )
