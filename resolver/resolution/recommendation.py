"""What to recommend for a gap, or for a parent's file."""

from resolver.formats import pattern_writing
from resolver.model.decisions import INHERITED, Decision
from resolver.model.policy import EXEMPT, INHERIT, Declaration
from resolver.model.tuples import NamedTuple


class Recommendation(NamedTuple):
    create: str
    seed: str | None
    entry: Declaration
    """A draft. An exemption has an empty reason, so it is invalid until a person writes one."""


def recommend(decision: Decision) -> Recommendation | None:
    is_inherited = decision.verdict == INHERITED
    if not (is_inherited or decision.verdict.is_gap) or decision.pack:
        return None
    shortcut = decision.shortcut
    repos = (pattern_writing.literally(decision.package),)
    create = decision.own_file
    if is_inherited:
        seed = decision.documents[0]
        return Recommendation(create, seed.path, Declaration(INHERIT, repos, (shortcut,), seed.directory))
    return Recommendation(create, None, Declaration(EXEMPT, repos, (shortcut,), why=""))
