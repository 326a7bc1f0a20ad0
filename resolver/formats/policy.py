"""Reads `context-rules.toml`.

To add a key, describe it in `schemas/policy.schema.json` and read it in `build`.
"""

from typing import Any

from resolver.model import paths, shortcuts
from resolver.model.policy import DEFAULT_BUDGET, Declaration, Policy


def parse(text: str) -> Policy:
    """Raises FormatError, with the line, the cause and what to write instead."""
    return build(validated(text))


def validated(text: str) -> dict[str, Any]:
    """The policy as JSON values, with a `line` in each entry. This is the slow half of `parse`."""
    from resolver.formats import policy_validation

    return policy_validation.validate(text)


def build(data: dict[str, Any]) -> Policy:
    packages = data.get("packages", {})
    check = data.get("check", {})
    hooks = data.get("hooks", {})
    return Policy(
        declarations=declarations(data),
        include=_texts(packages, "include"),
        exclude=_texts(packages, "exclude"),
        fail_on=_words(check, "fail_on"),
        max_bytes=int(check.get("max_bytes", DEFAULT_BUDGET)),
        delivers_before_edit="before-edit" in _words(hooks, "deliver"),
        guards_context="allow" not in _words(hooks, "context_edits"),
        keeps_stats=hooks.get("stats", True),
        recalls_by_meaning=data.get("recall", {}).get("semantic", False),
        leads=_words(data.get("review", {}), "leads"),
        recipients=_texts(data.get("review", {}), "recipients"),
    )


def declarations(data: dict[str, Any]) -> tuple[Declaration, ...]:
    return tuple(map(_declaration, data.get("declare", [])))


def _declaration(entry: dict[str, Any]) -> Declaration:
    decision = entry["decision"].strip().lower()
    repos = _texts(entry, "repos")
    named = []
    for key, kind in (("memory", shortcuts.MEMORY), ("rules", shortcuts.RULE)):
        for name in _texts(entry, key):
            named.append(shortcuts.parse(name, kind))
    inherit_from = None
    if "from" in entry:
        inherit_from = paths.normalise(entry["from"].strip().replace("\\", "/")) or paths.ROOT
    own = entry.get("own", False)
    why = entry.get("why", "").strip() or None
    approved = entry.get("approved", "").strip() or None
    until = entry.get("until")
    stack = entry.get("stack", False)
    # In the order of the fields, since keywords would slow every hook by as many entries as the policy has.
    return Declaration(decision, repos, tuple(named), inherit_from, own, why, approved, until, entry["line"], stack)


def _texts(table: dict[str, Any], key: str) -> tuple[str, ...]:
    """One text stands for a list of one."""
    value = table.get(key, ())
    if isinstance(value, str):
        return (value,)
    return tuple(value)


def _words(table: dict[str, Any], key: str) -> tuple[str, ...]:
    return tuple(text.strip().lower() for text in _texts(table, key))
