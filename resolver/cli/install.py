"""The commands that connect coding agents: install, uninstall, doctor and report."""

import os

import click

from resolver import environment
from resolver.cli import boundary, console, options
from resolver.model.errors import UsageError
from resolver.render import changes, safe, style
from resolver.render import report as rendering
from resolver.service import doctor as diagnosis
from resolver.service import install as service
from resolver.service import recording

_COLOURS = {diagnosis.OK: "OK", diagnosis.NOTE: "strong", diagnosis.WARNING: "WARNING", diagnosis.FAILED: "HOLD"}


@click.command()
@options.hosts
@click.option("--agents-md/--no-agents-md", default=None, help="Add a section to AGENTS.md. [default: ask]")
@click.option("--mcp/--no-mcp", default=True, help="Register the MCP server with each host. [default: mcp]")
@click.option("--local", is_flag=True, help="Only add hooks to your own settings, for Claude Code in a subfolder.")
@options.dry_run
@options.as_json
@options.root
def install(
    names: tuple[str, ...],
    agents_md: bool | None,
    mcp: bool,
    local: bool,
    dry_run: bool,
    as_json: bool,
    root: str | None,
) -> int:
    """Make coding agents call rulewalk by themselves.

    HOST is claude, codex, gemini, cursor, copilot or opencode; with none, those that the repository uses. It adds
    hooks and the MCP server to the project's settings, and an /onboard skill. All else in those files stays as it is.

    \b
    Examples:
      rulewalk install
      rulewalk install claude codex --dry-run
      rulewalk install claude --local
      rulewalk install gemini --agents-md --no-mcp
    """
    if local and agents_md:
        raise UsageError("--local and --agents-md do not go together, since AGENTS.md is shared; leave one out")
    location = environment.location(root)
    may_ask = agents_md is None and console.is_interactive() and not (local or dry_run or as_json)
    if may_ask and not service.install(location, names, agents_md=False, dry_run=True, mcp=mcp).has_section:
        agents_md = click.confirm("Add a short section to AGENTS.md, for agents that run no hooks?", default=True)
    if local:
        plan = service.install_local(location, names, dry_run)
    else:
        plan = service.install(location, names, bool(agents_md), dry_run, mcp)
    if as_json:
        hosts = [host.name for host in plan.hosts]
        console.out_json(_as_json(plan, dry_run) | {"hosts": hosts, "advice": plan.advice()})
    elif local:
        console.out_lines(_installed_locally(plan, dry_run))
    else:
        console.out_lines(_installed(plan, dry_run, offer_section=agents_md is None))
    return boundary.GO_ON


def _installed_locally(plan: service.InstallPlan, dry_run: bool) -> list[str]:
    lines = _changes(plan, dry_run, "Nothing to change: your own settings have the hooks.")
    if plan.edits and not dry_run:
        lines.append("Installed for you, in this checkout. Claude Code runs these hooks in any subfolder too.")
    return lines


def _installed(plan: service.InstallPlan, dry_run: bool, offer_section: bool) -> list[str]:
    titles = ", ".join(host.title for host in plan.hosts) or "agents"
    lines = _changes(plan, dry_run, f"Nothing to change: rulewalk is installed for {titles}.")
    if plan.edits and not dry_run:
        lines.append(f"Installed for {titles}. Commit these files; `rulewalk doctor` proves the set-up.")
    if not dry_run:
        lines += plan.advice()
    if offer_section and not plan.has_section:
        lines.append("For agents that run no hooks, --agents-md adds a short section to AGENTS.md.")
    return lines


@click.command()
@options.hosts
@click.option("--local", is_flag=True, help="Only take out what install --local added.")
@options.dry_run
@options.as_json
@options.root
def uninstall(names: tuple[str, ...], local: bool, dry_run: bool, as_json: bool, root: str | None) -> int:
    """Take out just what install added.

    With no HOST it does so for all. The section in AGENTS.md goes with the last host.

    \b
    Examples:
      rulewalk uninstall
      rulewalk uninstall cursor --dry-run
    """
    plan = service.uninstall(environment.location(root), names, dry_run, local)
    if as_json:
        console.out_json(_as_json(plan, dry_run))
    else:
        console.out_lines(_changes(plan, dry_run, "Nothing to take out."))
    return boundary.GO_ON


def _as_json(plan: service.InstallPlan, dry_run: bool) -> dict[str, object]:
    actions = {edit.path: changes.action(edit.before is not None, edit.after is not None) for edit in plan.edits}
    return changes.as_json(actions, plan.remarks, dry_run)


def _changes(plan: service.InstallPlan, dry_run: bool, if_nothing: str) -> list[str]:
    paint = console.paint()
    lines = []
    for edit in plan.edits:
        if dry_run:
            lines += [paint(f"--- {edit.path}", "strong"), paint(f"+++ {edit.path}", "strong")]
            lines += style.diff(edit.before or "", edit.after or "", paint)
        elif edit.before is None:
            lines.append(f"Created {edit.path}")
        elif edit.after:
            lines.append(f"Changed {edit.path}")
        else:
            lines.append(f"Removed {edit.path}")
    if lines and dry_run:
        lines.append("This was a dry run; nothing was changed.")
    remarks = [f"{paint('warning:', 'WARNING')} {safe.line(remark)}" for remark in dict.fromkeys(plan.remarks)]
    return (lines or [if_nothing]) + remarks


@click.command()
@options.hosts
@options.as_json
@options.root
def doctor(names: tuple[str, ...], as_json: bool, root: str | None) -> int:
    """Prove that the installed hooks work.

    It runs each command line in the hosts' settings that calls rulewalk, with a sample edit that must be held
    and one that must not. It exits 1 if a host that is started in the current directory would not be served.

    \b
    Examples:
      rulewalk doctor
      rulewalk doctor codex
    """
    found = diagnosis.doctor(environment.location(root), names, os.environ)
    paint = console.paint()
    rows = [(item.status, item.subject, safe.line(item.message)) for item in found]
    if as_json:
        console.out_json({"v": 1, "checks": [item._asdict() for item in found]})
    else:
        console.out_lines(
            style.table(rows, paint=lambda cell, row, column: cell if column else paint(cell, _COLOURS[cell]))
        )
    if any(item.status == diagnosis.FAILED for item in found):
        return boundary.FAILED
    return boundary.GO_ON


@click.command()
@click.argument("file")
@options.root
def report(file: str, root: str | None) -> int:
    """Print the section with which an agent ends its work.

    FILE is a manifest that --record has gathered. The report gives the context used, a recommended action for
    each gap, and what has changed since, so the same file is the handoff to a reviewer or another agent.

    \b
    Examples:
      rulewalk resolve apps/web/src/cart.ts --record /tmp/task.json
      rulewalk report /tmp/task.json
    """
    found = recording.report(file, environment.location(root))
    if found:
        console.out(rendering.text(*found))
    else:
        console.out("Nothing has been recorded.\n")
    return boundary.GO_ON
