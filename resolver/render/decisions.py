"""The lines that `resolve` prints. Agents pay for each one."""

from collections import Counter

from resolver.model import decisions as rows
from resolver.render import safe, style
from resolver.render.hints import hint
from resolver.render.style import Paint
from resolver.resolution.result import Result, SharedDecision

FOR_AGENTS = (
    "Gaps are for a maintainer to close (see `rulewalk declare`). Agents: never write the rule or the exemption."
)
_GAP_SUMMARIES = {
    rows.MISSING: "missing here and in every parent for {} → proceed; record in CONTEXT_MANIFEST",
    rows.REPORTED: "required and missing for {} → proceed; report it",
    rows.HELD: "required and missing for {} → hold code writing; tell the user",
}


def text(result: Result, paint: Paint = style.plain) -> str:
    loaded = [f"  {safe.line(use.document.path)}" for use in result.files if use.state == rows.LOADED]
    reading = ["No files to read."]
    if loaded:
        reading = [paint("Read, in this order:", "strong"), *loaded]
    return "\n".join([*verdicts(result, paint), *reading, *remarks(result, paint), *actions(result, paint), ""])


def verdicts(result: Result, paint: Paint) -> list[str]:
    """The root, then each decision."""
    lines = [f"{paint('Root:', 'strong')} {safe.line(result.root.path)}"]
    subjects = Counter((outcome.decision.package, outcome.decision.shortcut.key) for outcome in result.outcomes)
    for outcome in result.outcomes:
        lines += decision_lines(outcome, paint, subjects[outcome.decision.package, outcome.decision.shortcut.key] > 1)
    if not result.outcomes:
        lines.append("No paths to resolve.")
    return lines


def decision_lines(outcome: SharedDecision, paint: Paint, split: bool = False) -> list[str]:
    """With `split`, other paths of the package were decided otherwise, so these are named."""
    shortcut = outcome.decision.shortcut
    verdict = outcome.decision.verdict
    whom = outcome.repo
    if split:
        whom += f" ({style.some(outcome.paths)})"
    label = paint(f"{verdict.label}:", verdict.label)
    lines = [f"{label} " + safe.line(f"{shortcut} - {_sentence(outcome, whom)}")]
    if verdict.is_gap:
        lines.append(safe.line(f"  → {shortcut.name}: {_GAP_SUMMARIES[verdict].format(whom)}"))
    if verdict != rows.FOUND:
        lines.append("  " + paint(hint(outcome), "faint"))
    return lines


def _sentence(outcome: SharedDecision, whom: str) -> str:
    decision = outcome.decision
    verdict = decision.verdict
    paths = [f"{file.path} (withheld: do not read it)" if file.withheld else file.path for file in decision.documents]
    files = ", which extends ".join(paths)
    if decision.stacked:
        files = ", stacked on ".join(paths)
    if verdict == rows.FOUND:
        return f"{whom} has {files}"
    if verdict == rows.INHERITED:
        return f"{whom} inherits {files}"
    if verdict == rows.OUT_OF_SCOPE:
        file = next(step.document for step in decision.trace if step.document and step.outcome == "scope")
        scope = style.some(file.scope_patterns)
        return f"{file.path} is only for files that match {scope}, not {style.some(outcome.paths)}"
    entry = decision.entry
    if entry is None:
        return (
            f"{decision.shortcut} is absent here and in every parent (expected {decision.shortcut.file}); proceed on "
            "the code beside the change (default). Proceed and record it in CONTEXT_MANIFEST.context_decisions."
        )
    reason = style.joined(": ", entry.place, entry.why and " ".join(entry.why.split()))
    approval = entry.approved and f"approved by {entry.approved}"
    grounds = style.joined("; ", reason, approval, entry.until and f"until {entry.until}")
    if verdict == rows.BORROWED:
        return f"{whom} inherits {files} ({grounds})"
    if verdict == rows.EXEMPTED:
        return f"not needed for {whom} ({grounds})"
    absent = "absent here and in every parent"
    if entry.own:
        absent = "absent here, where a parent's does not count"
    gap = f"required for {whom} ({grounds}) but {absent} (expected {decision.own_file})."
    if verdict == rows.HELD:
        return f"{gap} Do not write there until a person closes the gap."
    return f"{gap} Proceed and report it."


def passed_over(result: Result, paint: Paint) -> list[str]:
    by_state: dict[str, list[str]] = {}
    for use in result.files:
        if use.state == rows.OMITTED:
            by_state.setdefault(use.reason or use.state, []).append(use.document.path)
        elif use.state in (rows.DUPLICATE, rows.SHADOWED):  # an unusable or withheld file has a warning of its own
            by_state.setdefault(use.state, []).append(use.document.path)
    return [paint(f"Not loaded ({label}): {style.some(paths, 10)}", "faint") for label, paths in by_state.items()]


def remarks(result: Result, paint: Paint) -> list[str]:
    """What was passed over, what is wrong, and what is held."""
    lines = [*passed_over(result, paint), *(style.notice_line(notice, paint) for notice in result.notices)]
    if result.held_paths:
        lines.append(f"{paint('Held:', 'HOLD')} {style.some(result.held_paths, 10)}")
        if {path for outcome in result.outcomes for path in outcome.paths}.difference(result.held_paths):
            lines[-1] += ". Other paths may go on."
    return lines


def actions(result: Result, paint: Paint) -> list[str]:
    gaps = sorted((o for o in result.outcomes if o.decision.verdict.is_gap), key=lambda o: o.decision.verdict.severity)
    if not gaps:
        return []
    return [FOR_AGENTS, *dict.fromkeys(action_line(gap, paint) for gap in gaps)]


def action_line(gap: SharedDecision, paint: Paint = style.plain) -> str:
    subject = f"{gap.decision.shortcut} for {gap.repo}"
    return recommended(subject, gap.decision.own_file, gap.mention, gap.other_worktrees, paint)


def recommended(subject: str, create: str, mention: tuple[str, int] | None, elsewhere: list[str], paint: Paint) -> str:
    if mention:
        subject += f" (referenced at {mention[0]}:{mention[1]})"
    first = "report the gap or propose a draft"
    if elsewhere:
        first = f"another worktree has it ({style.some(elsewhere)}): rerun there; do not copy it"
    action = f"{subject} - {first}. A maintainer can add {create}, inherit one, or declare it not needed."
    return f"{paint('Recommended action:', 'strong')} {safe.line(action)}"
