import click

from resolver import environment
from resolver.cli import boundary, console, options, progress
from resolver.cli.memory import advising, warn
from resolver.cli.memory.review import Review
from resolver.model.paths import Location
from resolver.render import onboard
from resolver.service import memory
from resolver.service import onboard as service

_ONWARD = "`rulewalk install` delivers context to your coding agents, and `rulewalk check` gates CI."
_AFTER_ADOPTING = (
    "delete an original before you edit its rule, or agents get both; `rulewalk sync` writes hosts' files."
)
_NONE_TO_ADOPT = (
    "no rule files of other tools were found, such as .cursor/rules/ or .ruler/. AGENTS.md and CLAUDE.md load as they "
    "are. `rulewalk onboard` drafts from the rest of the repository."
)


@click.command("onboard")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--accept", "--approve", "accept", is_flag=True, help="Approve every draft without reviewing it.")
@click.option("--refresh", is_flag=True, help="Bring earlier drafts up to date, and keep what people changed.")
@click.option("--adopt", is_flag=True, help="Draft the rules that you keep for other tools as rulewalk rules.")
@options.dry_run
@options.as_json
@options.root
def command(
    paths: tuple[str, ...], accept: bool, refresh: bool, adopt: bool, dry_run: bool, as_json: bool, root: str | None
) -> int:
    """Draft context files from what the repository already says.

    It reads manifests, task files, tool settings, guides, CI and decision records. It runs none of the repository's
    code and calls no model. Drafts count only once approved; on a terminal it goes straight into review.
    Files that exist are kept. With PATH it drafts for that package alone.

    \b
    Examples:
      rulewalk onboard
      rulewalk onboard services/pay --accept
      rulewalk onboard --refresh
      rulewalk onboard --adopt
      rulewalk onboard --dry-run --json | jq '.commands[] | select(.purpose == "test")'
    """
    location = service.at_root(environment.location(root), paths)
    actor = memory.local_actor(location, environment.agent())
    with advising(), progress.counting("Onboarding") as step:
        plan, ids = service.onboard(environment.location(root), actor, paths, accept, dry_run, step, refresh, adopt)
    if as_json:
        console.out_json(onboard.as_json(plan, ids))
        return boundary.GO_ON
    warn(plan.notices)
    if ids and not accept and console.is_interactive() and memory.is_lead(location, actor):
        Review(location, actor).run(memory.waiting(location, actor, among=set(ids.values())).records)
        console.out("\n")
    by_id = {view.id: view.entry.state for view in memory.list_records(location, actor).records}
    states = {path: by_id[record] for path, record in ids.items()}
    if dry_run:
        console.out(onboard.drafts(plan, console.paint()))
    onward = _ONWARD
    if adopt and ids:
        onward = _AFTER_ADOPTING
    elif adopt and not (plan.kept or plan.omissions):
        onward = _NONE_TO_ADOPT
    next_step = _next_step(location, states, dry_run and bool(plan.drafts), onward)
    console.out(onboard.summary(plan, states, next_step, console.paint()))
    return boundary.GO_ON


def _next_step(location: Location, states: dict[str, str], only_shown: bool, onward: str) -> str:
    if only_shown:
        return "nothing was written. Run it without --dry-run to review these."
    if "proposed" in states.values():
        workbench = "`rulewalk serve` for a browser."
        address = service.review_url(location)
        if address:
            workbench = f"open the workbench at {address}"
        return f"a draft counts once a person approves it. Run `rulewalk memory review`, or {workbench}"
    if states:
        return f"commit the new files. Then {onward}"
    return onward
