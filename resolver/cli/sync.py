import click

from resolver import environment
from resolver.cli import boundary, console, options, progress
from resolver.model.errors import Notice, UsageError
from resolver.render import changes, safe, style
from resolver.service import sync

_MAX_LISTED = 20
_OTHER_ROUTES = {
    "codex": "Codex reads AGENTS.md; use rulewalk sync agents-md",
    "opencode": "OpenCode reads AGENTS.md; use rulewalk sync agents-md",
    "gemini": "Gemini CLI has no rule files for a path; use rulewalk install gemini",
}


@click.command("sync")
@options.host_argument(sync.HOST_NAMES, _OTHER_ROUTES)
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if a file is out of date.")
@click.option("--remove", is_flag=True, help="Take out what was written for these hosts, and stop syncing them.")
@options.dry_run
@options.as_json
@options.root
def command(names: tuple[str, ...], check: bool, remove: bool, dry_run: bool, as_json: bool, root: str | None) -> int:
    """Write the rules in force as each host's own files.

    It is for agents that run no hooks. HOST is claude, cursor, copilot, windsurf, cline, kiro or agents-md. With
    none, it takes those that were synced before. Commit what it writes.

    \b
    Examples:
      rulewalk sync cursor copilot
      rulewalk sync --check
    """
    if check and remove:
        raise UsageError("--check and --remove do not go together; add --dry-run to see what --remove would do")
    write = not (check or dry_run)
    with progress.counting("Syncing") as step:
        plan = sync.sync(environment.location(root), names, write, remove, step)
    if as_json:
        console.out_json(_as_json(plan, write))
    else:
        console.out_lines(_lines(plan, write, console.paint()))
    if plan.is_blocked or (check and plan.edits):
        return boundary.FAILED
    return boundary.GO_ON


def _action(edit: sync.Edit) -> str:
    return changes.action(was_there=not edit.is_new, is_there=edit.data is not None)


def _as_json(plan: sync.SyncPlan, written: bool) -> dict[str, object]:
    def warnings(notices: list[Notice], host: str | None) -> list[dict[str, object]]:
        return [{**notice._asdict(), "host": host} for notice in notices]

    return {
        "hosts": [{"host": one.host, "files": one.files} for one in plan.hosts],
        "changes": [{"path": edit.path, "action": _action(edit)} for edit in plan.edits],
        "warnings": sum((warnings(one.notices, one.host) for one in plan.hosts), warnings(plan.notices, None)),
        "applied": written,
    }


def _lines(plan: sync.SyncPlan, written: bool, paint: style.Paint) -> list[str]:
    lines = []
    for one in plan.hosts:
        lines.append(f"{paint(one.host, 'strong')}: {style.counted(one.files, 'file')}")
        lines += _capped([f"{_action(edit):6} {safe.line(edit.path)}" for edit in one.edits], "changes")
        lines += _capped([style.notice_line(notice, paint) for notice in one.notices], "warnings")
    lines += [f"{_action(edit)} {edit.path}, the list of synced hosts" for edit in plan.list_edits]
    lines += [style.notice_line(notice, paint) for notice in plan.notices]
    count = style.counted(len(plan.edits), "file")
    if plan.edits and written:
        lines.append(f"Changed {count}. Commit the result.")
    elif plan.edits:
        lines.append(f"Out of date: rulewalk sync would change {count}.")
    elif not plan.is_blocked:
        lines.append("Up to date.")
    if plan.is_blocked:
        lines.append("Some files cannot be written; see sync-blocked above.")
    return lines


def _capped(lines: list[str], noun: str) -> list[str]:
    if len(lines) > _MAX_LISTED:
        lines = [*lines[:_MAX_LISTED], f"and {len(lines) - _MAX_LISTED:,} more {noun}; --json lists them all"]
    return [f"  {line}" for line in lines]
