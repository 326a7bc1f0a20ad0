"""The JSON of the commands that change a repository's set-up."""

from collections.abc import Iterable, Mapping


def action(was_there: bool, is_there: bool) -> str:
    """What happens to a file."""
    if not is_there:
        return "remove"
    if not was_there:
        return "add"
    return "update"


def as_json(actions: Mapping[str, str], remarks: Iterable[str], dry_run: bool) -> dict[str, object]:
    """`actions` has each changed file, with its action."""
    return {
        "v": 1,
        "changes": [{"path": path, "action": action} for path, action in actions.items()],
        "remarks": list(dict.fromkeys(remarks)),
        "applied": not dry_run,
    }
