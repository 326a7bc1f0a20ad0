"""What to recommend for a gap, or for a parent's file."""

from resolver.formats import pattern_writing
from resolver.model.decisions import INHERITED, Decision
from resolver.model.paths import join
from resolver.model.policy import EXEMPT, INHERIT, Declaration
from resolver.model.tuples import NamedTuple


class Recommendation(NamedTuple):
    create: str
    seed: str | None
    entry: Declaration
    """A draft. An exemption has an empty reason, so it is invalid until a person writes one."""


def recommend(decision: Decision) -> Recommendation | None:
    if decision.pack or (decision.verdict != INHERITED and not decision.verdict.is_gap):
        return None
    shortcut = decision.shortcut
    repos = (pattern_writing.literally(decision.package),)
    create = join(decision.package, shortcut.file)
    if decision.verdict == INHERITED:
        inherit_from = decision.documents[0].directory
        return Recommendation(create, decision.file, Declaration(INHERIT, repos, (shortcut,), inherit_from))
    return Recommendation(create, None, Declaration(EXEMPT, repos, (shortcut,), why=""))
