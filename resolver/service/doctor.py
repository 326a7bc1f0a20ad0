"""The use case `doctor`: whether each host, started here, would be served."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from resolver import hosts
from resolver.delivery import sent_log
from resolver.formats import jsonedit
from resolver.hosts import Host, plugins, settings
from resolver.hosts.settings import HookCommand
from resolver.model.errors import FormatError, RulewalkError
from resolver.model.paths import ROOT, Location
from resolver.model.policy import POLICY_FILE
from resolver.render import style
from resolver.service.install import InstallPlan

OK, NOTE, WARNING, FAILED = "ok", "note", "warning", "failed"
_SAMPLE_POLICY = '[[declare]]\nrepos = ["held"]\ndecision = "required"\nrules = ["testing-rules"]\n'


class Diagnosis(NamedTuple):
    status: str
    subject: str
    message: str


def doctor(location: Location, names: Sequence[str], variables: Mapping[str, str]) -> list[Diagnosis]:
    """Sends sample events through the command lines in the settings, which run with these environment variables."""
    plan = InstallPlan(location, names)
    chosen = plan.hosts or plan.installed()
    folder = plan.repository.root.inside(location.cwd) or ROOT
    found = []
    if plan.repository.policy_error:
        message = f"{plan.repository.policy_error}. Hooks hold nothing until it is fixed"
        found.append(Diagnosis(FAILED, "policy", message))
    if not chosen:
        found.append(Diagnosis(FAILED, "hooks", "none is installed here; run rulewalk install"))
    for host in chosen:
        try:
            for status, message in _examine(plan, host, folder, variables):
                found.append(Diagnosis(status, host.name, message))
        except RulewalkError as error:
            found.append(Diagnosis(FAILED, host.name, str(error)))
    with sent_log.opened("doctor") as probe:
        probe.save()
        if not probe.is_kept:
            message = f"{sent_log.folder()} cannot be written, so context is sent at every call"
            found.append(Diagnosis(WARNING, "state", message))
    return found


def _examine(plan: InstallPlan, host: Host, folder: str, variables: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    setup = host.setup
    files = _files_read(host, folder)
    calls_by_file = {file: _calls(plan, host, file) for file in files}
    calls = [call for calls in calls_by_file.values() for call in calls]
    if setup.file not in files and not calls:
        yield FAILED, f"started in {folder}, {host.title} runs no hooks; run rulewalk install {host.name} --local"
        return
    file = next((file for file in files if calls_by_file[file]), setup.file)
    yield from _what_is_lacking(plan, host, file, calls)
    for path in files:
        text = plan.text(path)
        if setup.is_off and setup.is_off(settings.parse(text)):
            yield FAILED, f"{path} switches the hooks off; remove that setting"
        if setup.needs_strict_json and calls_by_file[path] and jsonedit.strict(text) != text:
            yield FAILED, f"{host.title} passes over {path}, which has a comment or a trailing comma; take that out"
    for command in dict.fromkeys(call.command for call in calls):
        fault = _try_samples(host, command, plan.repository.root.path, variables)
        if fault:
            yield FAILED, f"`{command}` {fault}"
        else:
            yield OK, f"`{command}` denied a held sample edit, and let another through"
    if calls_by_file.get(setup.file) and plan.repository.tree.is_ignored(setup.file, False):
        yield WARNING, f"git ignores {setup.file}, so teammates do not get these hooks"
    if calls and setup.only_at_root and folder != ROOT and not setup.overrides:
        yield WARNING, f"started in {folder}, {host.title} runs no hooks; start it at the root"
    elif calls and setup.advice and not any(calls_by_file[path] for path in files if path != setup.file):
        yield NOTE, setup.advice


def _files_read(host: Host, folder: str) -> list[str]:
    """The settings that the host reads when it is started in this folder."""
    setup = host.setup
    if not setup.overrides:
        return [setup.file]
    if folder == ROOT or not setup.only_at_root:
        return [setup.file, setup.overrides]
    return [setup.overrides, f"{folder}/{setup.file}", f"{folder}/{setup.overrides}"]


def _calls(plan: InstallPlan, host: Host, file: str) -> list[HookCommand]:
    try:
        return settings.calls(host, plan.text(file))
    except FormatError as error:
        raise RulewalkError(f"{file}:{error.line or 1}: {error}; fix it") from None


def _what_is_lacking(plan: InstallPlan, host: Host, file: str, calls: list[HookCommand]) -> Iterator[tuple[str, str]]:
    lacking = settings.unheard(calls, host.setup.essential)
    newer = settings.unheard(calls, settings.current_hooks(host))
    remedy = f"run rulewalk install {host.name}"
    if file == host.setup.overrides:
        remedy += " --local"
    if lacking:
        yield FAILED, f"{file} does not call rulewalk on {_events(lacking)}; {remedy}"
    elif newer:
        yield WARNING, f"{file} is out of date: it does not call rulewalk on {_events(newer)}; {remedy}"
    elif not calls:
        yield FAILED, f"{file} does not call rulewalk; {remedy}"
    elif host.setup.plugin and plugins.added(host, plan.text(file)) != plan.text(file):
        yield WARNING, f"{file} is out of date; {remedy}"


def _events(gaps: dict[str, list[str]]) -> str:
    return "; ".join(style.joined(" for ", event, ", ".join(tools)) for event, tools in gaps.items())


def _try_samples(host: Host, command: str, root: str, variables: Mapping[str, str]) -> str | None:
    """What goes wrong, if anything, when the command gets an edit that must be held and one that must not."""
    shell = ["powershell", "-NoProfile", "-Command"] if os.name == "nt" else ["/bin/sh", "-c"]
    env = {name: value for name, value in variables.items() if name != "RULEWALK_ROOT"}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, POLICY_FILE).write_text(_SAMPLE_POLICY, "utf-8")
        for folder in ("held", "free"):
            payload = {**host.setup.sample(os.path.join(scratch, folder, "sample.txt")), "cwd": scratch}
            try:
                done = subprocess.run(
                    [*shell, command],
                    input=json.dumps(payload).encode(),
                    cwd=root,
                    env=env,
                    capture_output=True,
                    timeout=hosts.TIMEOUT_SECONDS,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return f"could not be run: {error}"
            if done.returncode or (b'"deny"' in done.stdout) != (folder == "held"):
                said = " ".join(done.stderr.decode(errors="replace").split())[:300] or f"exit {done.returncode}"
                return f"gave the wrong answer to a {folder} sample edit ({said}); is rulewalk on PATH?"
    return None
