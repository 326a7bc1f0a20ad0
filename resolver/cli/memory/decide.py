"""A lead's commands."""

import click

from resolver.cli.memory import shared
from resolver.memory import deciding, proposing
from resolver.model.errors import UsageError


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
    return shared.finish(desk, "Revoked", [deciding.revoke(desk, record, why)], as_json)


@click.command("confirm")
@click.argument("record", metavar="ID")
@click.option("--evidence", multiple=True, metavar="PATH[:FROM-TO]", help="Cite this instead. May be repeated.")
@click.option("--no-evidence", is_flag=True, help="Cite nothing from now on.")
@click.option("--ttl", metavar="30d", help="How long from now. [default: the record's own]")
@click.option("--why", help="The reason, which is kept.")
@shared.common
def confirm_command(
    record: str,
    evidence: tuple[str, ...],
    no_evidence: bool,
    ttl: str | None,
    why: str | None,
    as_json: bool,
    root: str | None,
) -> int:
    """Renew a stale or expired record that is still true.

    Evidence that has gone is taken again from the same lines. It also counts as the review of a hand edit.

    \b
    Examples:
      rulewalk memory confirm 3fa9c1d20b7e
      rulewalk memory confirm 3fa9c1d20b7e --evidence src/retry.py:8-10
    """
    if evidence and no_evidence:
        raise UsageError("give --evidence or --no-evidence, not both")
    desk = shared.desk(root)
    done = deciding.confirm(desk, record, evidence if evidence or no_evidence else None, proposing.seconds(ttl), why)
    cited = [
        f"It cites {e}: {' '.join((e.excerpt or '').split())[:100]}" for e in desk.cards().named(done).entry.evidence
    ]
    return shared.finish(desk, "Confirmed", [done], as_json, cited)
