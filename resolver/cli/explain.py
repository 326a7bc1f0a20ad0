import click

from resolver.cli import boundary, console, options
from resolver.render import explain
from resolver.resolution import request


@click.command("explain")
@click.argument("targets", nargs=-1, metavar="[PATH] [SHORTCUT]")
@options.step
@options.repos
@options.root
def command(targets: tuple[str, ...], step: str, repos: tuple[str, ...], root: str | None) -> int:
    """Show every place looked at, and why it won or lost.

    It names the root, the owning package and each policy line involved. A hold is explained, and exits 0.

    \b
    Examples:
      rulewalk explain services/pay/src/charge.py
      rulewalk explain apps/admin @rule:coding-rules
    """
    call = request.prepare_one(request.Request(targets, step, repos, root=root))
    console.out(explain.text(call, console.paint()))
    return boundary.GO_ON
