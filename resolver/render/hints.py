"""The CONTEXT-HINT/1 line. `schemas/` describes its JSON."""

from resolver.formats import jsontext
from resolver.resolution.result import SharedDecision


def hint(outcome: SharedDecision) -> str:
    decision = outcome.decision
    fields = {
        "v": 1,
        "shortcut": str(decision.shortcut),
        "repo": outcome.repo,
        "decision": decision.verdict.decision,
        "source": decision.verdict.source,
        "why": decision.entry and decision.entry.why,
        "approved": decision.entry and decision.entry.approved,
        "action": decision.verdict.action,
    }
    # "\/" is JSON for "/": a reason that quotes a hint still parses, and a search for hints passes it by.
    return "CONTEXT-HINT/1 " + jsontext.compact(fields).replace("CONTEXT-HINT/", "CONTEXT-HINT\\/")
