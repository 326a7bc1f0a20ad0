import sys

import click

from resolver.cli import boundary, console, options, progress
from resolver.formats import jsontext
from resolver.model.errors import UsageError
from resolver.onboard.plan import plan
from resolver.render import onboard, style
from resolver.workspace.targets import Locator


@click.command("onboard")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--dry-run", is_flag=True, help="Show the drafts, and change nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@options.root
def command(paths: tuple[str, ...], dry_run: bool, as_json: bool, root: str | None) -> int:
    """Draft context files from what the repository already says.

    It reads manifests, task files, tool settings, CI and decision records. It runs none of the repository's
    code and calls no model. Files that exist are kept. With PATH it drafts for that package alone.

    \b
    Examples:
      rulewalk onboard --dry-run
      rulewalk onboard services/pay --dry-run
      rulewalk onboard --dry-run --json | jq '.commands[] | select(.purpose == "test")'
    """
    locator = Locator(root)
    directories = _directories(locator, paths) if paths else None
    with progress.shown("Onboarding") as step:
        found = plan(locator.repository, directories, step)
    if as_json:
        console.out(jsontext.pretty(onboard.as_json(found)))
        return boundary.GO_ON
    console.err("".join(style.notice_line(notice, console.paint(sys.stderr)) + "\n" for notice in found.notices))
    advice = "nothing was written. Save the drafts that are true, then run" if found.drafts else "run"
    paint = console.paint()
    console.out(onboard.drafts(found, paint) + onboard.summary(found, f"{advice} `rulewalk check`.", paint))
    return boundary.GO_ON


def _directories(locator: Locator, paths: tuple[str, ...]) -> list[str]:
    """A path that is not there would stand for its owner, and a slip would then draft for the root."""
    targets = locator.locate_all(paths)
    for target in targets:
        if locator.repository.tree.kind(target.path) is None:
            raise UsageError(f"{target.path} does not exist; `rulewalk packages` lists the packages")
    return [target.directory for target in targets]
