"""The use case `hook`: the reply to a coding agent's event, whichever host sent it."""

import codecs
import os
from collections.abc import Mapping

from resolver import hosts
from resolver.delivery import sent_log, stats_log, tracking
from resolver.delivery.message import ContextMessage, hold_text
from resolver.delivery.sent_log import SentLog
from resolver.formats import encoding, jsontext
from resolver.hosts import ASK, BEFORE_EDIT, DENY, OTHER, PROMPT, READ, START, STOP, HookEvent, Host, Json, Reply
from resolver.model.decisions import WRITE, Target
from resolver.model.documents import Document, is_synced
from resolver.model.errors import FormatError, GitError, RulewalkError
from resolver.model.paths import ROOT, Location
from resolver.model.shortcuts import MEMORY
from resolver.model.tuples import NamedTuple
from resolver.render import safe, style
from resolver.resolution.engine import Engine
from resolver.resolution.result import Result
from resolver.service import context
from resolver.system import cache, limits
from resolver.workspace.repository import Repository

HOST_NAMES = hosts.NAMES
MAX_PAYLOAD = 24 << 20
# With its start, and the step that it is in when it is stopped, a hook then stays within 2 s and 300 MB.
_MAX_SECONDS, _MAX_MEGABYTES = 1.2, 200
_LEAST_ROOM = 3000
_UNDO = "If you made these changes, tell the user and offer to undo them. Never write the rule or the exemption."
_RETRY = "This edit was not made yet. Read the context below, then make it again, changed as the rules require.\n"


class HookCall(NamedTuple):
    arguments: list[str]
    payload: bytes | None
    """None if standard input is a terminal."""
    location: Location
    variables: Mapping[str, str]
    """The environment that the host started the hook in."""


class _Visit(NamedTuple):
    """The paths of an event that lie in one root."""

    engine: Engine
    targets: list[Target]
    result: Result

    @property
    def repository(self) -> Repository:
        return self.engine.repository


def answer(call: HookCall) -> tuple[str, str]:
    """The text for the host, and a warning for the user. A fault is only a warning, so that the edit goes on."""
    names = [word for word in call.arguments if word.lower() in HOST_NAMES]
    if not names:
        given = f"'{call.arguments[0]}' is no host" if call.arguments else "no host is named"
        raise RulewalkError(
            f"{given}, so nothing was checked; call `rulewalk hook` with one of {', '.join(HOST_NAMES)}"
        )
    called = host = hosts.named(names[0].lower())
    event = HookEvent(OTHER)
    try:
        with limits.at_most(_MAX_SECONDS, _MAX_MEGABYTES):
            payload = _parse(call.payload)
            host = hosts.sender(called, payload)
            event = host.read(payload, call.variables)
            reply, warnings = _reply(host, event, call.location)
            if event.kind in (STOP, OTHER) and "RULEWALK_AUTO_CAPTURE" in call.variables:
                from resolver.service.capture import capture

                warnings += capture(host, event, payload, call.location, call.variables)
    except (Exception, limits.OverLimit) as error:
        cause = _cause(error, host, bool(call.variables.get("RULEWALK_DEBUG")))
        reply, warnings = Reply(), [f"{safe.line(cause)[:1000]}. Nothing was checked or held"]
    unknown = [word for word in call.arguments if word != names[0]]
    if unknown:
        warnings.append(f"ignored {safe.line(' '.join(unknown))[:200]}; a newer rulewalk may know it")
    reply = reply._replace(warning="\n".join(f"rulewalk: {warning}" for warning in warnings)[: host.cap // 4])
    output = host.write(event, reply)
    if host is not called:  # a host that runs another's hooks may read either shape
        output = (called.write(event, reply) or {}) | (output or {})
    if output is None:
        return "", reply.warning
    return jsontext.compact(output) + "\n", reply.warning


def _parse(data: bytes | None) -> Json:
    if data is None:
        raise FormatError("there is none on standard input; to try a hook, run `rulewalk doctor`")
    if len(data) > MAX_PAYLOAD:
        raise FormatError(f"it is larger than {MAX_PAYLOAD >> 20} MiB")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = encoding.decode(data)[0]
    else:  # a stray byte in the text being written must not change how the path is read
        text = data.removeprefix(codecs.BOM_UTF8).decode("utf-8", "surrogateescape")
    jsontext.refuse_many_values(text)
    payload = jsontext.loads(text)
    if not isinstance(payload, dict):
        raise FormatError("it is not a JSON object")
    return payload


def _cause(error: BaseException, host: Host, debug: bool) -> str:
    if isinstance(error, limits.OverLimit):
        remedy = "run `rulewalk show PATH`, which has no such limit and keeps what it parses for the next call"
        return f"this call needs more {error} than a hook may take; {remedy}"
    if isinstance(error, FormatError):
        return f"the event from {host.title} cannot be read: {error.cause}"
    if isinstance(error, RulewalkError):
        return str(error)
    if debug:
        raise error
    return f"internal error ({error!r}); please report it"


def _reply(host: Host, event: HookEvent, location: Location) -> tuple[Reply, list[str]]:
    """What every event needs: its repositories, and its conversation's log. `_Responder` does the rest."""
    if event.kind == OTHER and not (event.forgets or event.losses):
        return Reply(), []
    event = event._replace(cwd=os.path.realpath(event.cwd or location.cwd))
    location = location._replace(cwd=event.cwd)
    repository, visits, warnings = _look_up(event, location)
    parsed = repository.tree.cache if repository else cache.NO_CACHE
    conversation = event.conversation and f"{host.name} {event.conversation}"
    with sent_log.opened(conversation, parsed) as sent:
        tracking.follow(host, event, sent)
        responder = _Responder(host, event._replace(conversation=conversation), location, sent)
        reply = responder.reply(visits, repository)
        if reply.stop == DENY:
            tracking.note_denial(event, sent, reply.reason)
        sent.save()
    return reply, warnings + responder.warnings


def _look_up(event: HookEvent, location: Location) -> tuple[Repository | None, list[_Visit], list[str]]:
    """The event's first repository, the decisions for its paths, and any warnings."""
    paths = _paths(event)
    # With no path, the repository is still needed: for a prompt, a stop, and the cache of parsed values.
    queries, errors = context.prepare_each_root(
        location, paths or ["."], WRITE if event.kind == BEFORE_EDIT else "read"
    )
    repository = next((query.repository for query in queries), None)
    if not paths:
        return repository, [], []
    visits = _visits(queries)
    warnings = [safe.line(str(error)) for error in errors]
    for visit in visits:
        warnings += [style.notice_line(notice, style.plain) for notice in visit.repository.faults(fatal=False)]
    return repository, visits, warnings


def _paths(event: HookEvent) -> list[str]:
    if event.kind == START:
        return ["."]
    paths = []
    for path in event.paths:
        # A host on Windows sends backslashes, also to a hook that runs in WSL or a container.
        if "\\" in path and not os.path.lexists(os.path.join(event.cwd, path)):
            path = path.replace("\\", "/")
        # A dependency's instructions are for its own authors.
        if event.kind != READ or "node_modules" not in path.replace("\\", "/").split("/"):
            paths.append(path)
    return paths


def _visits(queries: list[context.Query]) -> list[_Visit]:
    return [_Visit(query.engine, query.targets, query.result(may_fail=False)) for query in queries]


def _count_holds(visits: list[_Visit]) -> None:
    for visit in visits:
        if visit.result.held_paths:
            stats_log.record_holds(visit.repository, visit.result)


def _hold_or_guard(host: Host, visits: list[_Visit]) -> Reply:
    """The denial of a held edit, or the guard on an edit to context. Neither depends on the log."""
    held = [visit for visit in visits if visit.result.held_paths]
    if held:
        return Reply(stop=DENY, reason=hold_text([visit.result for visit in held], host.cap).rstrip())
    guarded = [
        target.path
        for visit in visits
        if visit.repository.policy.guards_context and not visit.repository.policy_error
        for target in visit.targets
        if target.is_context or is_synced(target.path)
    ]
    if not guarded:
        return Reply()
    what = f"rulewalk: {style.some(guarded)[:1000]} is context that governs agents"
    if host.can_ask:
        return Reply(stop=ASK, reason=f"{what}. Allow this edit only if you asked for it.")
    propose = "rulewalk memory propose @rule:NAME --text TEXT --why WHY [--repo PATH]"
    reason = f"{what}, so a person must approve a change. For memory or a rule, run `{propose}`; for the policy, ask."
    return Reply(stop=DENY, reason=reason)


class _Responder:
    """Answers one event, with a method for each kind."""

    def __init__(self, host: Host, event: HookEvent, location: Location, sent: SentLog) -> None:
        self._host = host
        self._event = event
        self._location = location
        self._sent = sent
        self.warnings: list[str] = []
        sent.route = event.kind

    def reply(self, visits: list[_Visit], repository: Repository | None) -> Reply:
        kind = self._event.kind
        earlier_denial = tracking.denial_of(self._event, self._sent)
        if earlier_denial:
            return Reply(stop=DENY, reason=earlier_denial)
        if kind == START:
            return self._on_start(visits, repository)
        if kind == BEFORE_EDIT:
            return self._on_edit_to_come(visits)
        if kind == STOP and repository:
            return self._on_end_of_turn(repository)
        if kind in (PROMPT, READ, hosts.AFTER_EDIT):
            return Reply(self._context(visits, repository))
        return Reply()

    def _on_start(self, visits: list[_Visit], repository: Repository | None) -> Reply:
        reply = Reply(self._context(visits, repository))
        parsed = cache.NO_CACHE
        if repository:
            from resolver.service import stop_check  # it loads subprocess

            stop_check.note_start(repository, self._sent)
            parsed = repository.tree.cache
        self._sent.save()
        if self._event.conversation and not self._sent.is_kept:
            self.warnings.append(f"{sent_log.folder()} cannot be written, so context is sent again at each call")
        sent_log.prune(parsed)
        return reply

    def _on_end_of_turn(self, repository: Repository) -> Reply:
        """Names each held file that has changed, once. The agent is kept going only if its next stop will pass."""
        from resolver.service import stop_check  # it loads subprocess

        try:
            paths, actions = stop_check.held_changes(repository, self._sent)
        except GitError as error:
            self.warnings.append(f"changes to held files could not be looked for: {safe.line(str(error))}")
            return Reply()
        if not paths:
            return Reply()
        self.warnings.append(stop_check.summary(paths))
        if self._event.is_continued:
            return Reply()
        stop_check.mark_named(self._sent, paths)
        self._sent.save()
        if not self._sent.is_kept:
            return Reply()
        return Reply(stop=DENY, reason="\n".join([f"rulewalk: {stop_check.summary(paths)}", _UNDO, *actions]))

    def _on_edit_to_come(self, visits: list[_Visit]) -> Reply:
        """Context goes with the end of an edit where that is reported, since a rejected edit would lose it."""
        reply = _hold_or_guard(self._host, visits)
        if reply.stop == DENY:
            _count_holds(visits)
            return reply
        sent = self._sent
        is_strict = any(visit.repository.policy.delivers_before_edit for visit in visits) and not reply.stop
        if is_strict:
            sent.save()
        # Deny only if a retry is sure to get further: when the log can tell it from this try.
        if is_strict and sent.is_kept:
            sent.route = hosts.AFTER_EDIT  # a denial stays in the conversation as a tool's result does
            message = self._message(self._event._replace(loads_nested=False), visits, self._host.cap)
            if message.lacks_text:
                reason = self._packed(message, _RETRY)
                sent.save()
                if sent.is_kept:
                    return Reply(stop=DENY, reason=reason)
                return reply._replace(context=reason.replace(_RETRY, "", 1))
        if not self._host.takes_context_before_edit or sent.facts.reports_edits_end:
            return reply
        sent.route = hosts.UNCONFIRMED
        return reply._replace(context=self._context(visits, None))

    def _context(self, visits: list[_Visit], repository: Repository | None) -> str:
        """For these visits, then for the paths of earlier calls whose context has not all arrived."""
        event = self._event
        owed = self._sent.facts.owed
        self._sent.facts.owed = []
        paths = [os.path.join(visit.repository.root.path, one.path) for visit in visits for one in visit.targets]
        room = self._host.cap - event.spent
        message = self._message(event, visits, room)
        earlier = [path for path in owed if path not in paths]
        if earlier:
            queries, _ = context.prepare_each_root(self._location, earlier, "read")
            for visit in _visits(queries):
                self._add(message, event._replace(kind=OTHER, loads_nested=False), visit)
        if event.kind == PROMPT and repository:
            self._add_recalled(message, repository)
        text = ""
        if room >= _LEAST_ROOM:
            text = self._packed(message)
        if room < _LEAST_ROOM or not message.is_whole:
            tracking.owe(self._sent, [*paths, *owed])
        return text

    def _message(self, event: HookEvent, visits: list[_Visit], room: int) -> ContextMessage:
        message = ContextMessage(self._sent, room)
        for visit in visits:
            self._add(message, event, visit)
        return message

    def _add(self, message: ContextMessage, event: HookEvent, visit: _Visit) -> None:
        counted = tracking.count_host_files(self._host, event, visit.engine, visit.targets, self._sent)
        if event.kind == READ:
            counted += tracking.count_own_read(event, visit.engine, visit.targets, self._sent)
        stats_log.record_deliveries(visit.repository, event.conversation, counted)
        notes = []
        if visit.repository.context_files.has_store:
            from resolver.workspace.citations import notes_citing

            notes = notes_citing(visit.repository, [one.path for one in visit.targets if not one.is_directory])
        result = tracking.without_copies_to_come(
            self._host, event, visit.engine, visit.targets, self._sent, visit.result
        )
        message.add(result, visit.engine, visit.targets, notes)

    def _add_recalled(self, message: ContextMessage, repository: Repository) -> None:
        from resolver.formats import secrets
        from resolver.service.recall import for_prompt  # it loads sqlite3

        notes = []
        for hit in for_prompt(repository, self._event.prompt, repository.root.inside(self._event.cwd) or ROOT):
            note = Document(hit.path, MEMORY, hit.directory)
            note.text = secrets.redact(repository.context_files.document(hit.path, MEMORY, hit.directory).body)
            notes.append(note)
            for other in hit.conflicts:
                message.add_conflict(repository, hit.path, other.path)
        if notes:
            stats_log.record_recall(repository, self._event.conversation, [note.path for note in notes])
            message.add_recalled(repository, notes)

    def _packed(self, message: ContextMessage, lead: str = "") -> str:
        text = message.pack(lead)
        for repository, paths in message.delivered.items():
            stats_log.record_deliveries(repository, self._event.conversation, paths)
        return text
