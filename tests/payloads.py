"""Each host's events in its documented shape, and its replies reduced to one form."""

import json
from types import SimpleNamespace

HOSTS = ["claude", "codex", "gemini", "cursor", "copilot"]


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def payload(host, moment, root, path=None, session="s1"):
    """`moment` is start, before, after, read or compact."""
    root, absolute = str(root), str(root / (path or "."))
    if host == "copilot":
        base = {"sessionId": session, "timestamp": 1798000000000, "cwd": root}
        tool = {"toolName": "view" if moment == "read" else "edit", "toolArgs": json.dumps({"path": absolute})}
        done = {**tool, "toolResult": {"resultType": "success", "textResultForLlm": "ok"}}
        compact = {"trigger": "auto", "transcriptPath": "t", "customInstructions": ""}
        return base | {"start": {"source": "startup"}, "before": tool, "compact": compact}.get(moment, done)
    if host == "cursor":
        name = {"start": "sessionStart", "before": "preToolUse", "compact": "preCompact"}.get(moment, "postToolUse")
        base = {"conversation_id": session, "cursor_version": "2.4", "workspace_roots": [root], "cwd": ""}
        tool = {"tool_name": "Read" if moment == "read" else "Write", "tool_input": {"file_path": absolute}}
        return base | {"hook_event_name": name} | (tool if path else {})
    base = {"session_id": session, "transcript_path": None, "cwd": root}
    if moment == "compact" and host == "gemini":
        return base | {"hook_event_name": "PreCompress", "trigger": "manual"}
    if moment in ("start", "compact"):
        return base | {"hook_event_name": "SessionStart", "source": "startup" if moment == "start" else "compact"}
    names = ("BeforeTool", "AfterTool") if host == "gemini" else ("PreToolUse", "PostToolUse")
    tool, arguments = {
        "claude": ("Read" if moment == "read" else "Write", {"file_path": absolute}),
        "gemini": ("read_file" if moment == "read" else "write_file", {"file_path": path}),
        "codex": ("Bash", {"command": f"sed -n '1,9p' {path}"})
        if moment == "read"
        else ("apply_patch", {"command": patch(f"*** Update File: {path}")}),
    }[host]
    return base | {"hook_event_name": names[moment != "before"], "tool_name": tool, "tool_input": arguments}


def call(repo, host, event, **options):
    done = repo.run("hook", host, stdin=event if isinstance(event, bytes) else json.dumps(event), **options)
    raw = json.loads(done.stdout or "{}")
    nested = raw.get("hookSpecificOutput", {})
    stop, reason, context = {
        "gemini": (raw.get("decision"), raw.get("reason"), nested.get("additionalContext")),
        "cursor": (raw.get("permission"), raw.get("agent_message"), raw.get("additional_context")),
        "copilot": (raw.get("permissionDecision"), raw.get("permissionDecisionReason"), raw.get("additionalContext")),
    }.get(host) or tuple(map(nested.get, ("permissionDecision", "permissionDecisionReason", "additionalContext")))
    assert stop != "allow"
    return SimpleNamespace(stop=stop, reason=reason or "", context=context or "", warning=done.stderr, raw=raw)


def send(repo, host, moment, path=None, session="s1", env=None, **more):
    return call(repo, host, payload(host, moment, repo.root, path, session) | more, env=env)


def edit(repo, host, path, **options):
    """An edit as the host makes it: the event before, and the one after where only that can inject."""
    before = send(repo, host, "before", path, **options)
    return before if before.stop or host in ("claude", "codex") else send(repo, host, "after", path, **options)
