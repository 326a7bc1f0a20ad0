import click

from resolver import environment
from resolver.cli import boundary, console, options, progress
from resolver.model.policy import Pack
from resolver.render import changes, safe, style
from resolver.service import packs

_REF = "A branch, tag or commit."


@click.group("pack", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Share rules and memory between repositories.

    \b
    A pack is a git repository, or a folder in one, with .engineeringrules/,
    .memory/ and perhaps a context-rules.toml. Its files are copied to
    .context-packs/ and pinned in context-rules.lock; commit both.

    \b
    Examples:
      rulewalk pack add https://git.example.com/platform/rules.git --ref v1 --name company
      rulewalk pack list --outdated
      rulewalk pack update company --ref v2 --dry-run
    """
    if context.invoked_subcommand is None:
        console.out_lines([context.get_help()])


@command.command()
@click.argument("url")
@click.option("--ref", metavar="REF", help=f"{_REF} By default, the default branch.")
@click.option("--name", metavar="NAME", help="What the pack is called here. By default, the last part of DIR or URL.")
@click.option("--path", metavar="DIR", help="The pack's folder in its repository.")
@options.dry_run
@options.as_json
@options.root
def add(
    url: str, ref: str | None, name: str | None, path: str | None, dry_run: bool, as_json: bool, root: str | None
) -> int:
    """Copy a pack into this repository, and pin it.

    Your own git fetches it, so whatever you can clone works. Nothing in the pack is run.

    \b
    Examples:
      rulewalk pack add git@git.example.com:platform/rules.git --ref v1
      rulewalk pack add https://git.example.com/platform/mono.git --path packs/security
    """
    progress.announce("Fetching the pack")
    done = packs.add(environment.location(root), environment.agent(), url, ref, name, path, dry_run)
    return _report(done, dry_run, as_json)


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--ref", metavar="REF", help=f"{_REF} The pack follows it from now on.")
@options.dry_run
@options.as_json
@options.root
def update(names: tuple[str, ...], ref: str | None, dry_run: bool, as_json: bool, root: str | None) -> int:
    """Fetch packs again: those named, or all.

    This also restores a copy that was edited. --dry-run shows the diff.

    \b
    Examples:
      rulewalk pack update
      rulewalk pack update company --ref v2 --dry-run
    """
    progress.announce("Fetching packs")
    done = packs.update(environment.location(root), environment.agent(), names, ref, dry_run)
    return _report(done, dry_run, as_json)


@command.command("list")
@click.option("--outdated", is_flag=True, help="Ask each pack's repository, and list the packs that are behind.")
@options.as_json
@options.root
def list_command(outdated: bool, as_json: bool, root: str | None) -> int:
    """List the packs, in the order that they were added.

    \b
    Examples:
      rulewalk pack list
      rulewalk pack list --outdated
    """
    location = environment.location(root)
    if outdated:
        progress.announce("Asking each pack's repository")
        statuses = packs.outdated(location)
    else:
        statuses = packs.statuses(location)
    if as_json:
        console.out_json({"v": 1, "packs": [_status_as_json(status) for status in statuses]})
    elif statuses:
        head, *body = style.table([("NAME", "REF", "COMMIT", "FILES", "SOURCE", ""), *map(_row, statuses)])
        console.out_lines([console.paint()(head, "strong"), *body])
    elif outdated:
        console.out_lines(["No pack is behind."])
    else:
        console.out_lines(["No packs. Add one with rulewalk pack add URL."])
    return boundary.GO_ON


@command.command()
@click.argument("name")
@options.dry_run
@options.as_json
@options.root
def remove(name: str, dry_run: bool, as_json: bool, root: str | None) -> int:
    """Delete a pack's copy, and its entry in the lock.

    \b
    Examples:
      rulewalk pack remove company
    """
    done = packs.remove(environment.location(root), environment.agent(), name, dry_run)
    return _report(done, dry_run, as_json)


def _status_as_json(status: packs.PackStatus) -> dict[str, object]:
    pack = status.pack
    return {
        "name": pack.name,
        "url": pack.url,
        "ref": pack.ref,
        "path": pack.path,
        "commit": pack.commit,
        "files": sorted(pack.files),
        "modified": status.is_modified,
        "newer_commit": status.newer_commit,
        "newer_tag": status.newer_tag,
    }


def _row(status: packs.PackStatus) -> list[str]:
    pack = status.pack
    state = style.joined(
        "; ",
        status.newer_commit and f"now at {status.newer_commit[:12]}",
        status.newer_tag and f"{status.newer_tag} is newer",
        "the copy is modified" * status.is_modified,
    )
    source = style.joined(" ", pack.url, pack.path and f"({pack.path})")
    cells = (pack.name, pack.ref or "-", pack.commit[:12], str(len(pack.files)), source, state)
    return [safe.line(cell) for cell in cells]


def _report(done: packs.PackChanges, dry_run: bool, as_json: bool) -> int:
    if as_json:
        console.out_json(_changes_as_json(done, dry_run))
    else:
        console.out_lines(_lines(done, dry_run))
    return boundary.GO_ON


def _changes_as_json(done: packs.PackChanges, dry_run: bool) -> dict[str, object]:
    actions = {file.path: changes.action(file.before is not None, file.after is not None) for file in done.files}
    pins = [
        {"name": change.name, "before": _pin(change.before), "after": _pin(change.after), "newer_tag": change.newer_tag}
        for change in done.changes
    ]
    return changes.as_json(actions, done.remarks, dry_run) | {"packs": pins}


def _pin(pack: Pack | None) -> dict[str, object] | None:
    if pack is None:
        return None
    return {"ref": pack.ref, "commit": pack.commit}


def _lines(done: packs.PackChanges, dry_run: bool) -> list[str]:
    paint = console.paint()
    lines = []
    for change in done.changes:
        lines.append(paint(safe.line(_heading(change)), "strong"))
        for file in change.files:
            lines.append(f"  {_verb(file)} {safe.line(file.path)}")
            if dry_run:
                lines += style.diff(file.before or "", file.after or "", paint)
    lines += [f"{paint('warning:', 'WARNING')} {safe.line(remark)}" for remark in done.remarks]
    if not done.changes:
        lines.append("No packs. Add one with rulewalk pack add URL.")
    elif dry_run:
        lines.append("This was a dry run; nothing was changed.")
    elif done.files:
        lines.append("Commit the changes to context-rules.lock and .context-packs/.")
    return lines


def _heading(change: packs.PackChange) -> str:
    old, new = (pack and style.joined(" at ", pack.ref, pack.commit[:12]) for pack in (change.before, change.after))
    if old is None:
        return f"Add {change.name} ({new})"
    if new is None:
        return f"Remove {change.name} ({old})"
    if old != new:
        return f"Update {change.name} ({old} → {new})"
    if change.files:
        return f"Restore {change.name} ({new})"
    if change.newer_tag:
        command = f"rulewalk pack update {change.name} --ref {change.newer_tag}"
        return f"{change.name} stays pinned ({new}); {change.newer_tag} is newer: {command}"
    return f"{change.name} is up to date ({new})"


def _verb(file: packs.ChangedFile) -> str:
    if file.before is None:
        return "added  "
    if file.after is None:
        return "removed"
    return "changed"
