"""A lead's commands."""

import click

from resolver.cli import console
from resolver.cli.memory import shared
from resolver.memory import amending, deciding, proposing
from resolver.memory.desk import Desk
from resolver.model.cards import Card
from resolver.model.errors import UsageError
from resolver.render import safe


@click.command("approve")
@click.argument("records", nargs=-1, required=True, metavar="ID...")
@shared.replace_human_edit
@shared.common
def approve_command(records: tuple[str, ...], replace_human_edit: bool, as_json: bool, root: str | None) -> int:
    """Accept proposals, and write their text to each key's file.

    \b
    Examples:
      rulewalk memory approve 3fa9c1d20b7e
    """
    desk = shared.desk(root)
    return shared.finish(desk, "Approved", deciding.approve(desk, records, replace_human_edit), as_json)


@click.command("reject")
@click.argument("record", metavar="ID")
@shared.why
@shared.common
def reject_command(record: str, why: str, as_json: bool, root: str | None) -> int:
    """Turn a proposal down.

    \b
    Examples:
      rulewalk memory reject 3fa9c1d20b7e --why "Trials are tenants too"
    """
    desk = shared.desk(root)
    return shared.finish(desk, "Rejected", [deciding.reject(desk, record, why)], as_json)


@click.command("revoke")
@click.argument("record", metavar="ID")
@shared.why
@shared.common
def revoke_command(record: str, why: str, as_json: bool, root: str | None) -> int:
    """Withdraw an accepted record, and remove its file.

    \b
    Examples:
      rulewalk memory revoke 3fa9c1d20b7e --why "The limit is gone"
    """
    desk = shared.desk(root)
    page = desk.cards().named(record, desk.package(None)).page
    done = deciding.revoke(desk, record, why)
    remarks = [f"{page.path} was not there. If it was moved, it still loads: remove it."] * (page.text is None)
    return shared.finish(desk, "Revoked", [done], as_json, remarks)


@click.command("confirm")
@click.argument("record", metavar="ID|KEY")
@click.option("--evidence", multiple=True, metavar="PATH[:FROM-TO]", help="Cite this instead. May be repeated.")
@click.option("--no-evidence", is_flag=True, help="Cite nothing from now on.")
@click.option("--ttl", metavar="30d", help="How long from now. [default: the record's own]")
@click.option("--why", help="The reason, which is kept.")
@shared.repo
@shared.common
def confirm_command(
    record: str,
    evidence: tuple[str, ...],
    no_evidence: bool,
    ttl: str | None,
    why: str | None,
    repo: str | None,
    as_json: bool,
    root: str | None,
) -> int:
    """Renew a stale or expired record that is still true.

    For an excerpt that has gone, it cites the lines most like it. Given a key, it also signs off a file that
    was written or edited by hand.

    \b
    Examples:
      rulewalk memory confirm 3fa9c1d20b7e
      rulewalk memory confirm 3fa9c1d20b7e --evidence src/retry.py:8-10
    """
    if evidence and no_evidence:
        raise UsageError("give --evidence or --no-evidence, not both")
    desk, seconds = shared.desk(root), proposing.seconds(ttl)
    desk.must_be_lead(desk.cards(), "confirm")
    card = _recorded(desk, record, desk.package(repo), why)
    cited = deciding.renewed(desk, card, evidence if evidence or no_evidence else None)
    news = [f"{e}: {' '.join((e.excerpt or '').split())[:100]}" for e in cited if e not in card.entry.evidence]
    if news and not evidence and console.is_interactive():
        click.confirm(safe.line(f"Cite {'; and '.join(news)}?"), default=True, abort=True, err=True)
    deciding.confirm(desk, card.id, cited, seconds, why)
    return shared.finish(desk, "Confirmed", [card.id], as_json, [f"It now cites {new}" for new in news])


def _recorded(desk: Desk, name: str, package: str, why: str | None) -> Card:
    """A hand-written file gets its first record here."""
    opened = amending.open_for_edit(desk, desk.cards(), name, package) if name.startswith("@") else None
    if opened and opened.entry is None and opened.text:
        name = amending.edit(desk, name, package, opened.text, why or "Confirmed as written", opened)
    return desk.cards().named(name, package)
