"""The commands that judge a whole repository: check and map."""

import os
from dataclasses import replace
from typing import Any

import click

from resolver import __version__, environment
from resolver.cli import boundary, console, options, progress
from resolver.model.errors import PolicyError, UsageError
from resolver.model.findings import ERROR, Finding, Report
from resolver.model.paths import Location
from resolver.render import coverage, findings, safe
from resolver.service import check


@click.command("check")
@click.option("--base", "--changed", metavar="REF", help="Judge only what changed since the merge base with REF.")
@click.option(
    "--format", "form", type=click.Choice(("text", "json", "github", "sarif")), default="text", show_default=True
)
@click.option("--staged", is_flag=True, help="Judge only what the next commit will hold.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--allow-policy-change", is_flag=True, help="With --base: judge by the new policy alone.")
@options.step
@options.root
def check_command(form: str, as_json: bool, root: str | None, **given: Any) -> int:
    """Fail when required context is missing: the CI gate.

    It exits 1 when resolve would hold a write to some file, a required pattern matches no directory, or
    a pack's copy or the review history was tampered with. All else is a warning: dead paths and commands,
    secrets, stale declarations. With --step review it reports the same and exits 0.

    \b
    Examples:
      rulewalk check
      rulewalk check --base origin/main --format github
      rulewalk check --strict --format sarif > rulewalk.sarif
    """
    chosen = check.Options(**given)
    if as_json:
        form = "json"
    return boundary.guard(lambda: _check(chosen, form, root), chosen.step)


def _check(chosen: check.Options, form: str, root: str | None) -> int:
    if chosen.staged and chosen.base is not None:
        raise UsageError("--staged compares with HEAD, so it takes no --base")
    if chosen.base == "":
        raise UsageError("--base is empty; name a ref such as origin/main, or leave the option out")
    if chosen.staged:
        chosen = replace(chosen, index_file=environment.git_index())
        if commits := environment.pre_commit_range():
            chosen = replace(chosen, base=commits[0], tip=commits[1])
    try:
        with progress.counting("Checking") as step:
            report = check.check(environment.location(root), chosen, step, agent=environment.agent())
    except PolicyError as error:
        if form == "github":  # so that the pull request shows the line
            broken = Finding("policy-invalid", error.cause, error.path, error.line, severity=ERROR)
            _for_github(Report([broken], True, "the policy"))
        raise
    if form == "github":
        _for_github(report)
    elif form == "text":
        console.out(findings.text(report, console.paint()))
    elif form == "json":
        console.out_json(findings.as_json(report))
    else:
        console.out_json(findings.sarif(report, __version__))
    if report.failed:
        return boundary.FAILED
    return boundary.GO_ON


def _for_github(report: Report) -> None:
    console.out(findings.github_commands(report))
    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if path:
        try:
            with open(path, "a", encoding="utf-8") as summary:
                summary.write(findings.github_summary(report))
        except OSError as error:
            console.warn(f"the job summary cannot be written to {path} ({error.strerror})")


@click.command("map")
@options.as_json
@click.option("--html", metavar="FILE", help="Write one self-contained page.")
@click.option("--file", metavar="PATH", help="List the packages that this context file reaches.")
@click.option("--all", "unfolded", is_flag=True, help="Give every package its own row.")
@options.root
def map_command(as_json: bool, html: str | None, file: str | None, unfolded: bool, root: str | None) -> int:
    """Show each package's coverage, shortcut by shortcut.

    Where the files of a package differ, a cell shows any gap among them. Owners come from CODEOWNERS.

    \b
    Examples:
      rulewalk map
      rulewalk map --html coverage.html
      rulewalk map --file .engineeringrules/testing-rules.md
    """
    if file is not None and html is not None:
        raise UsageError("--file lists packages, and makes no page; drop --html or --file")
    if file is not None:
        _print_reach(environment.location(root), file, as_json)
        return boundary.GO_ON
    with progress.counting("Mapping") as step:
        found = check.coverage(environment.location(root), step)
    if html is not None:
        check.write_page(found, html)
    if as_json:
        console.out_json(coverage.as_json(found))
    elif html:
        console.out(f"Wrote {safe.line(html)}\n")
    else:
        console.out(coverage.text(found, console.paint(), unfolded))
    return boundary.GO_ON


def _print_reach(location: Location, file: str, as_json: bool) -> None:
    with progress.counting("Mapping") as step:
        path, packages = check.reach(location, file, step)
    if as_json:
        console.out_json({"v": 1, "file": path, "packages": packages})
    else:
        console.out(coverage.reach_text(path, packages))
