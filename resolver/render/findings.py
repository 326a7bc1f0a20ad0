"""A `check` report as text, as JSON, for GitHub Actions and as SARIF."""

import os
import re
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from resolver.formats.jsontext import well_formed
from resolver.model.codes import CODES
from resolver.model.findings import ERROR, WARNING, Finding, MemoryChange, Report
from resolver.model.paths import join
from resolver.model.policy import POLICY_FILE
from resolver.render import safe, style

_PARTS = {ERROR: "HOLD", WARNING: "WARNING"}
_MAX_SUMMARY_ROWS = 200  # a job summary may hold 1 MiB
_MAX_RECORDS, _MAX_TEXT = 30, 4001
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def text(report: Report, paint: style.Paint = style.plain) -> str:
    lines = []
    for finding in report.findings:
        label = paint(f"{finding.severity}[{finding.code}]", _PARTS[finding.severity])
        place = finding.path and style.place(finding.path, finding.line)
        lines.append(style.joined(": ", label, safe.line(style.joined(": ", place, finding.message))))
    if lines:
        lines.append("")
    return "\n".join([*_memory(report, paint), *lines, paint(_summary(report), "HOLD" if report.failed else "OK"), ""])


def _memory(report: Report, paint: style.Paint) -> list[str]:
    lines = []
    for change in report.memory[:_MAX_RECORDS]:
        lines.append(f"  {paint(safe.line(_heading(change)), 'strong')}")
        lines += [f"    {safe.line(fact)}" for fact in _facts(change)]
        lines += [f"    │ {safe.line(row)}".rstrip() for row in _rows(change)]
    if not lines:
        return []
    return ["Memory in this change:", *lines, *_unlisted(report), ""]


def _heading(change: MemoryChange) -> str:
    return f"{change.key} in {change.package} ({change.id}, {change.state})"


def _facts(change: MemoryChange) -> list[str]:
    facts = []
    for step in change.steps:
        facts.append(style.joined(": ", f"{step.action.title()} by {step.by}", " ".join((step.why or "").split())))
    if change.evidence:
        facts.append(f"Evidence: {', '.join(change.evidence)}")
    return facts


def _rows(change: MemoryChange) -> list[str]:
    """A note fits whole. A longer rule is cut, and says so."""
    text = change.text or ""
    rows = text[:_MAX_TEXT].expandtabs(4).splitlines()
    if len(text) > _MAX_TEXT:
        rows.append(f"... {len(text) - _MAX_TEXT:,} more characters: rulewalk memory show {change.id}")
    return rows


def _unlisted(report: Report) -> list[str]:
    if len(report.memory) > _MAX_RECORDS:
        return [f"{len(report.memory) - _MAX_RECORDS:,} more records are listed with --format json."]
    return []


def _summary(report: Report) -> str:
    errors = sum(finding.severity == ERROR for finding in report.findings)
    verdict = "Passed"
    if report.failed:
        verdict = "Failed"
    elif errors:
        verdict = "A review never fails"
    counts = f"{style.counted(errors, 'error')}, {style.counted(len(report.findings) - errors, 'warning')}"
    return safe.line(f"{verdict}: {counts} in {report.extent}.")


def as_json(report: Report) -> dict[str, Any]:
    findings = [
        {
            "code": finding.code,
            "severity": finding.severity,
            "message": finding.message,
            "path": finding.path,
            "line": finding.line,
            "repo_path": finding.package,
            "shortcut": finding.shortcut,
        }
        for finding in report.findings
    ]
    memory = [
        {
            "id": change.id,
            "key": change.key,
            "repo_path": change.package,
            "state": change.state,
            "steps": [asdict(step) for step in change.steps],
            "text": change.text,
            "evidence": change.evidence,
        }
        for change in report.memory
    ]
    return {"v": 1, "status": "fail" if report.failed else "pass", "findings": findings, "memory": memory}


def github_commands(report: Report) -> str:
    """Workflow commands. Errors come first, since GitHub shows only the first few of a step."""
    lines = []
    for finding in report.findings:
        path = finding.path and join(report.prefix, finding.path)
        fields = {"file": path, "line": finding.line, "title": f"rulewalk {finding.code}"}
        properties = ",".join(f"{key}={_escape_property(str(value))}" for key, value in fields.items() if value)
        lines.append(f"::{finding.severity} {properties}::{_escape_data(safe.visible(finding.message))}")
    return "\n".join([*lines, _summary(report).replace("##[", "## ["), ""])


def _escape_data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return safe.visible(_escape_data(well_formed(text))).replace(":", "%3A").replace(",", "%2C")


def github_summary(report: Report) -> str:
    """The Markdown of a job summary."""
    lines = ["## rulewalk check", "", _escape_markdown(_summary(report)), ""]
    if report.findings:
        lines += ["| Severity | Code | Where | What |", "|---|---|---|---|"]
    for finding in report.findings[:_MAX_SUMMARY_ROWS]:
        place = _escape_markdown(style.place(finding.path, finding.line))
        lines.append(f"| {finding.severity} | `{finding.code}` | {place} | {_escape_markdown(finding.message)} |")
    if len(report.findings) > _MAX_SUMMARY_ROWS:
        lines += ["", f"{len(report.findings) - _MAX_SUMMARY_ROWS:,} more are in the job's log."]
    return "\n".join([*lines, *_memory_summary(report), "", ""])


def _memory_summary(report: Report) -> list[str]:
    lines = []
    for change in report.memory[:_MAX_RECORDS]:
        lines += ["", f"**{_escape_markdown(_heading(change))}**", ""]
        lines += [f"- {_escape_markdown(fact)}" for fact in _facts(change)]
        rows = [f"> {_escape_markdown(row.strip(), _MAX_TEXT)}" for row in _rows(change)]
        lines += ["", "<br>\n".join(rows)]
    if not lines:
        return []
    return ["", "### Memory in this change", *lines, "", *_unlisted(report)]


def _escape_markdown(text: str, most: int = 1000) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#@]", lambda match: f"&#{ord(match[0])};", safe.line(text)[:most])


def sarif(report: Report, version: str) -> dict[str, Any]:
    codes = sorted({finding.code for finding in report.findings})
    rules = [{"id": code, "shortDescription": {"text": CODES[code]}} for code in codes]
    results = [_sarif_result(finding, codes.index(finding.code), report.prefix) for finding in report.findings]
    run = {"tool": {"driver": {"name": "rulewalk", "version": version, "rules": rules}}, "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding, rule: int, prefix: str) -> dict[str, Any]:
    # Code scanning drops a result with no place, so one about the whole repository stands at the policy.
    path = join(prefix, finding.path or POLICY_FILE)
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line or 1},
    }
    message = finding.message
    if "](" in message:  # SARIF would read it as a link
        message = message.replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": finding.code,
        "ruleIndex": rule,
        "level": finding.severity,
        "message": {"text": message},
        "locations": [{"physicalLocation": location}],
        "properties": {"repo_path": finding.package, "shortcut": finding.shortcut},
    }
