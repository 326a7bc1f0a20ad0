import click

from resolver import environment
from resolver.cli import boundary, console, options, progress
from resolver.render import safe
from resolver.render import stats as output
from resolver.service import stats


@click.command("stats")
@click.argument("exports", nargs=-1, metavar="[FILE]...")
@click.option("--since", metavar="LENGTH|DAY", help="Count from 30d or 12h ago, or from a day such as 2026-01-31.")
@click.option("--export", metavar="FILE", help="Write the counts to FILE, for a teammate to add up.")
@options.as_json
@options.root
def command(exports: tuple[str, ...], since: str | None, export: str | None, as_json: bool, root: str | None) -> int:
    """Show which context reached an agent, and which never did.

    The counts are kept on this machine, and hold no prompt or code. Given exports as FILE, it adds those
    up instead.

    \b
    Examples:
      rulewalk stats --since 30d
      rulewalk stats --export ann.json
      rulewalk stats ann.json bob.json
    """
    if exports:
        found = stats.add_up(exports, since)
    else:
        with progress.counting("Listing") as step:
            found = stats.stats(environment.location(root), since, step)
    if export is not None:
        stats.export(found, export)
    if as_json:
        console.out_json(output.as_json(found))
    elif export is not None:
        console.out(f"Wrote {safe.line(export)}\n")
        for remark in found.remarks:
            console.warn(remark)
    else:
        console.out(output.text(found, console.paint()))
    return boundary.GO_ON
