import re
from typing import Any

import click

from resolver import environment
from resolver.cli import boundary, console, options, progress, quick
from resolver.render import recall as output
from resolver.service import provider, recall


@click.command("recall", context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--path", metavar="PATH", help="Search the packages above PATH, then those that its own depends on.")
@click.option(
    "--limit", type=click.IntRange(min=1), default=recall.LIMIT, show_default=True, metavar="N", help="At most N notes."
)
@click.option(
    "--semantic/--no-semantic",
    default=None,
    help="Search by meaning too; needs rulewalk[semantic]. [default: as the policy's [recall] says, or else not]",
)
@click.option("--model", metavar="FOLDER", help="Search by meaning with the model in FOLDER.")
@click.option("--provider", type=click.Choice(recall.PROVIDERS), help="Take leads from it too; see sync-provider.")
@options.as_json
@options.root
def recall_command(query: tuple[str, ...], **given: Any) -> int:
    """Search approved and hand-written memory.

    QUERY is plain words, any of which may match in any form. Common words such as "the" count for nothing.
    A stale, expired or contested note is named, without its text.

    \b
    Examples:
      rulewalk memory recall "retry limit"
      rulewalk memory recall tenants --path services/pay/charge.py --json
      rulewalk memory recall "why are people logged out?" --semantic
    """
    for word in query:
        if len(query) > 1 and re.match("--[A-Za-z]", word):
            raise click.NoSuchOption(word)
    if given["model"] and given["semantic"] is None:
        given["semantic"] = True
    return quick.recall(query, **given)


@click.command("sync-provider")
@click.option("--apply", is_flag=True, help="Carry the plan out; needs rulewalk[mempalace].")
@options.dry_run
@options.as_json
@options.root
def sync_provider_command(apply: bool, dry_run: bool, as_json: bool, root: str | None) -> int:
    """Copy accepted notes to MemPalace, for recall --provider.

    It prints a plan, and changes nothing without --apply. The palace is this checkout's own, never your personal one.

    \b
    Examples:
      rulewalk memory sync-provider
      rulewalk memory sync-provider --apply --json
    """
    with progress.counting("Syncing") as step:
        plan = provider.sync(environment.location(root), apply and not dry_run, step)
    if as_json:
        console.out_json(output.sync_json(plan))
    else:
        console.out_lines(output.sync_lines(plan, console.paint()))
    return boundary.GO_ON
