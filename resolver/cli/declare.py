from typing import Any

import click

from resolver import environment
from resolver.cli import boundary, console, options
from resolver.model.errors import Refused
from resolver.model.policy import EXEMPT, INHERIT, POLICY_FILE, REQUIRED
from resolver.render import changes, safe
from resolver.service import declare


@click.command("declare")
@click.argument("decision", type=click.Choice((EXEMPT, REQUIRED, INHERIT), case_sensitive=False))
@click.argument("shortcuts", nargs=-1, required=True, metavar="SHORTCUT...")
@click.option(
    "--repo",
    "repos",
    metavar="PATH",
    multiple=True,
    required=True,
    help="A path from the root, a pattern or a package's name. May be repeated.",
)
@click.option("--why", help="The reason. An exemption must have one.")
@click.option("--approved", metavar="WHO", help="Who agreed to it.")
@click.option("--until", metavar="YYYY-MM-DD", help="The last day in force, in UTC.")
@click.option("--from", "inherit_from", metavar="PATH", help="For inherit: the package to inherit from.")
@click.option("--own", is_flag=True, help="For required: a parent's file does not count.")
@click.option("--stack", is_flag=True, help="For required: every file of that name on the way up loads.")
@options.dry_run
@options.as_json
@options.root
def command(dry_run: bool, as_json: bool, root: str | None, **given: Any) -> int:
    """Add an entry to context-rules.toml.

    The entry is validated and appended, and all that was there stays. This is a person's command: an
    agent reports a gap and leaves the choice to them. Anyone may use --dry-run.

    \b
    Examples:
      rulewalk declare required @rule:testing-rules --repo 'services/*' --why "They move money"
      rulewalk declare required @rule:security --repo '**' --stack
      rulewalk declare inherit @rule:coding-rules --repo apps/admin --from apps/web
      rulewalk declare exempt @rule:testing-rules --repo packages/sdk --why "Generated code"
    """
    wanted = declare.DeclarationInput(**given)
    try:
        done = declare.declare(environment.location(root), wanted, environment.agent(), dry_run)
    except Refused as refusal:
        advice = f"and {environment.agent_variable()} says that an agent is calling; report the gap"
        raise Refused(f"{refusal}, {advice}", refusal.code) from None
    if as_json:
        console.out_json(_as_json(done, dry_run))
    else:
        console.out_lines(_lines(done, dry_run))
    return boundary.GO_ON


def _as_json(done: declare.Declared, dry_run: bool) -> dict[str, object]:
    path = done.policy_file or POLICY_FILE
    actions = {}
    if done.is_new:
        actions[path] = changes.action(was_there=done.policy_file is not None, is_there=True)
    return changes.as_json(actions, done.remarks, dry_run) | {
        "entry": {"path": path, "line": done.entry.line, "text": done.text},
        "cancelled": [{"path": other.path, "line": other.line} for other in done.cancelled],
    }


def _lines(done: declare.Declared, dry_run: bool) -> list[str]:
    paint = console.paint()
    if done.is_new and dry_run:
        lines = [f"This would add, at {done.entry.place}:"]
    elif done.is_new:
        lines = [f"Added at {done.entry.place}:"]
    else:
        lines = [f"Nothing to add; {done.entry.place} already says:"]
    lines += [f"  {safe.line(line)}" for line in done.text.splitlines()]
    for other in done.cancelled:
        what = f"the required entry at {other.place} for {', '.join(other.repos)}"
        if other.why:
            what += f" ({other.why})"
        lines.append(f"{paint('Where both apply, this cancels', 'WARNING')} {safe.line(what)}.")
    lines += [f"{paint('warning:', 'WARNING')} {safe.line(remark)}" for remark in done.remarks]
    return lines
