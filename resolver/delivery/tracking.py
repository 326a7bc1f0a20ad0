"""Keeps the log true to what the model has: what it lost, what the host loaded, and what it read by itself."""

import contextlib
import os
from functools import cache

from resolver import hosts
from resolver.delivery.parts import FileText
from resolver.delivery.sent_log import SentLog
from resolver.hosts import UNCONFIRMED, HookEvent, Host, Loads, native
from resolver.model.decisions import Target
from resolver.model.documents import SYNC_FILE, Document
from resolver.model.paths import ROOT
from resolver.resolution.engine import Engine
from resolver.resolution.instructions import kind_and_holder
from resolver.resolution.result import Result, TargetContext
from resolver.workspace.documents import is_followable
from resolver.workspace.root import path_below

_MAX_OWED = 20
_MAX_WHOLE_READ_LINES = 2000  # where the hosts' tools stop reading


def follow(host: Host, event: HookEvent, sent: SentLog) -> None:
    """Bring the log up to this event."""
    facts = sent.facts
    if event.kind in (hosts.PROMPT, hosts.AFTER_EDIT):
        facts.reports_edits_end = True  # the hooks that report a prompt also report the end of an edit
    _follow_delegation(host, event, sent)
    if event.kind == hosts.AFTER_EDIT:
        confirmed = sent.forget(lambda receipt: receipt.route == UNCONFIRMED)
        sent.restore([receipt._replace(route=hosts.BEFORE_EDIT) for receipt in confirmed])
    if event.kind == hosts.PROMPT or event.turn != facts.turn:
        sent.forget(lambda receipt: receipt.route == UNCONFIRMED)
        facts.unchecked = []
    facts.turn = event.turn
    if event.forgets or event.losses > facts.losses:
        facts.losses = max(event.losses, facts.losses)
        sent.forget()
        facts.owed = [event.cwd]
    # A host that runs two sets of hooks announces one resumption twice.
    if event.resumed_at is not None and event.resumed_at != facts.resumed_at:
        facts.resumed_at = event.resumed_at or None
        facts.loaded_by_host = []
        sent.forget(lambda receipt: receipt.route in host.lost_on_resume)
    if host.name == "claude" and event.kind in (hosts.READ, hosts.BEFORE_EDIT, hosts.AFTER_EDIT):
        _follow_claudes_transcript(event, sent)


def _follow_delegation(host: Host, event: HookEvent, sent: SentLog) -> None:
    """For a host whose subagents' events look like the main agent's: its receipts are set aside while they run."""
    facts = sent.facts
    if event.kind == hosts.DELEGATING:
        facts.subagents += 1
        receipts = sent.forget()
        if facts.set_aside is None:
            facts.set_aside = (receipts, facts.owed)
        facts.owed = []
        if host.prompts_subagents:
            facts.tasks_to_come += 1
    elif event.kind == hosts.PROMPT and facts.tasks_to_come:
        facts.tasks_to_come -= 1
    elif event.kind == hosts.DELEGATED and facts.subagents > 1:
        facts.subagents -= 1
    elif event.kind in (hosts.DELEGATED, hosts.PROMPT, hosts.START) and facts.set_aside:
        facts.subagents = facts.tasks_to_come = 0
        receipts, facts.owed = facts.set_aside
        facts.set_aside = None
        sent.forget()
        sent.restore(receipts)


def _follow_claudes_transcript(event: HookEvent, sent: SentLog) -> None:
    """It alone tells of a rewind, and of whether AGENTS.md was loaded. It is read once for each prompt.

    It is written with a delay, so a rewind may show only after calls that it should have changed.
    """
    from resolver.hosts import claude

    facts = sent.facts
    if not event.transcript or facts.checked_turn == event.turn:
        return
    if facts.loads_fallback is None:
        loads = claude.has_loaded_agents_md(event.transcript)
        if loads is None:
            return
        facts.loads_fallback = loads
        if event.loads_fallback and not loads:
            sent.forget(lambda receipt: receipt.route == hosts.BY_HOST)
            owe(sent, [event.cwd])
    is_rewound = claude.rewound_turns(event.transcript, event.turn)
    if is_rewound is None:
        paths = [os.path.join(event.cwd, path) for path in event.paths]
        facts.unchecked = [*paths, *facts.unchecked][:_MAX_OWED]
        return
    facts.checked_turn = event.turn
    if sent.forget(lambda receipt: is_rewound(receipt.turn)):
        owe(sent, facts.unchecked)
    facts.unchecked = []


def note_denial(event: HookEvent, sent: SentLog, reason: str) -> None:
    if event.call_id:
        sent.facts.denied_call = event.call_id
        sent.facts.denial = reason


def denial_of(event: HookEvent, sent: SentLog) -> str:
    """The reason that another set of hooks gave for this very call. The host shows only one, so they must agree."""
    if event.kind == hosts.BEFORE_EDIT and event.call_id == sent.facts.denied_call:
        return sent.facts.denial
    sent.facts.denied_call = sent.facts.denial = ""
    return ""


def owe(sent: SentLog, paths: list[str]) -> None:
    """Note paths whose context has not all arrived, so that later calls bring the rest."""
    sent.facts.owed = list(dict.fromkeys([*paths, *sent.facts.owed]))[:_MAX_OWED]


def count_host_files(host: Host, event: HookEvent, engine: Engine, targets: list[Target], sent: SentLog) -> list[str]:
    """Note the files that the host loads by itself, and return the new ones. A later change to one is sent."""
    root = engine.repository.root
    launched_in = _launched_in(event, engine)
    loads = host.loads
    is_in_reach = launched_in or loads.beside_launch
    if not (is_in_reach or path_below(root.path, os.path.realpath(event.launched_in or event.cwd))):
        return []
    loads_fallback = sent.facts.loads_fallback
    if loads_fallback is None:
        loads_fallback = event.loads_fallback
    if not loads_fallback:
        loads = loads._replace(fallback=None)
    route = sent.route
    if route != UNCONFIRMED:
        sent.route = hosts.BY_HOST
    counted = []
    for context, target in {engine.context_for(target): target for target in targets}.items():
        own = native.loaded(loads, context, launched_in, target)
        found = {file: native.Copy(file.path, when) for file, when in own.items()}
        found |= _synced_copies(engine, loads, context, launched_in, target, sent)
        is_loaded_now = cache(lambda copy: _is_loaded_now(host, event, copy.path, copy.when, sent))
        for file, copy in found.items():
            is_new = not sent.values("file", root.path, file.path)
            if is_new and not file.is_sealed and is_loaded_now(copy):
                FileText(sent, root.path, file).mark_arrived()
                counted.append(file.path)
    sent.route = route
    return counted


def without_copies_to_come(
    host: Host, event: HookEvent, engine: Engine, targets: list[Target], sent: SentLog, result: Result
) -> Result:
    """A directory's context, less what the host will load from a synced file when it turns to a file there."""
    if not all(target.is_directory for target in targets):
        return result
    to_come = set()
    for target in targets:
        context = engine.context_for(target)
        copies = _synced_copies(engine, host.loads, context, _launched_in(event, engine), target, sent)
        to_come |= {file for file, copy in copies.items() if copy.when == native.WITH_A_FILE}
    return result._replace(files=[use for use in result.files if use.document not in to_come])


def _launched_in(event: HookEvent, engine: Engine) -> str | None:
    return engine.repository.root.inside(event.launched_in or event.cwd)


def _synced_copies(
    engine: Engine, loads: Loads, context: TargetContext, launched_in: str | None, target: Target, sent: SentLog
) -> dict[Document, native.Copy]:
    """A copy that was written during the conversation does not count, since the host may hold the one before."""
    root = engine.repository.root.path
    if SYNC_FILE not in engine.repository.tree.entries(ROOT):
        return {}
    if all(sent.values("file", root, file.path) for file in context.loaded):
        return {}
    from resolver.sync import copies

    found = {}
    for file, copy in copies.loaded(engine.repository, loads, context, launched_in, target).items():
        with contextlib.suppress(OSError):
            if os.path.getmtime(os.path.join(root, copy.path)) <= sent.facts.began:
                found[file] = copy
    return found


def _is_loaded_now(host: Host, event: HookEvent, path: str, when: str, sent: SentLog) -> bool:
    if when == native.AT_LAUNCH:
        return True
    if when in (native.CUT, native.WITH_A_FILE):
        return False
    if not event.loads_nested or (when == native.ON_READ_TOOL and not event.is_read_tool):
        return False
    if host.loads.only_once:
        loaded = sent.facts.loaded_by_host
        if path in loaded:
            return False
        loaded.append(path)
    return True


def count_own_read(event: HookEvent, engine: Engine, targets: list[Target], sent: SentLog) -> list[str]:
    """Note what the agent has read of a context file by itself, and return the files that it now has in full."""
    repository = engine.repository
    counted = []
    for target in targets:
        if target.is_directory or not is_followable(target.path):
            continue
        file = repository.context_files.document(target.path, *kind_and_holder(target.path))
        if file.problem or file.is_sealed:
            continue
        text = FileText(sent, repository.root.path, file)
        if event.output is not None:
            text.mark_seen_in(event.output)
        elif event.reads_whole and file.text.count("\n") <= _MAX_WHOLE_READ_LINES:
            text.mark_arrived()
        if not text.missing():
            counted.append(file.path)
    return counted
