"""A `check` report for GitHub Actions: workflow commands, and the Markdown of a job summary."""

from __future__ import annotations

import re

from resolver.formats.jsontext import well_formed
from resolver.model.findings import Finding, Report
from resolver.model.paths import join
from resolver.render import findings, safe

_MAX_ROWS = 200  # a summary may hold 1 MiB


def commands(report: Report) -> str:
    """Errors come first, since GitHub shows only the first few of a step."""
    lines = [_annotation(finding, report.prefix) for finding in report.findings]
    return "\n".join([*lines, findings.summary(report).replace("##[", "## ["), ""])


def _annotation(finding: Finding, prefix: str) -> str:
    fields = {
        "file": finding.path and join(prefix, finding.path),
        "line": finding.line,
        "title": f"rulewalk {finding.code}",
    }
    properties = ",".join(f"{key}={_property(str(value))}" for key, value in fields.items() if value)
    return f"::{finding.severity} {properties}::{_data(safe.visible(finding.message))}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return safe.visible(_data(well_formed(text))).replace(":", "%3A").replace(",", "%2C")


def job_summary(report: Report) -> str:
    lines = ["## rulewalk check", "", _markdown(findings.summary(report)), ""]
    if report.findings:
        lines += ["| Severity | Code | Where | What |", "|---|---|---|---|"]
    for finding in report.findings[:_MAX_ROWS]:
        cells = (finding.severity, f"`{finding.code}`", _markdown(findings.place(finding)), _markdown(finding.message))
        lines.append(f"| {' | '.join(cells)} |")
    if len(report.findings) > _MAX_ROWS:
        lines += ["", f"{len(report.findings) - _MAX_ROWS:,} more are in the job's log."]
    return "\n".join([*lines, "", ""])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#@]", lambda match: f"&#{ord(match[0])};", safe.line(text)[:1000])
