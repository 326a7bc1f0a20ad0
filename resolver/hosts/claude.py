"""Claude Code."""

import os
import re
from collections.abc import Callable, Mapping

from resolver import hosts
from resolver.hosts import HookEvent, Host, Json, Loads, McpSetup, Setup
from resolver.model.documents import AGENTS, CLAUDE, CLAUDE_RULES, TUCKED_CLAUDE

_EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_HANDLER = {"command": hosts.command("claude"), "timeout": hosts.TIMEOUT_SECONDS}
_FIRST_WITH_AGENTS_MD = (2, 1, 277)
_TRANSCRIPT_WINDOW = 4 << 20


def _read(payload: Json, variables: Mapping[str, str]) -> HookEvent:
    event = hosts.read_event(payload, _EDITS, ("Read",))
    transcript = None
    if "agent_id" not in payload:  # a subagent is given its parent's
        transcript = hosts.text(payload, "transcript_path")
    return event._replace(
        launched_in=variables.get("CLAUDE_PROJECT_DIR"),
        loads_nested=not event.command or _is_taken_for_a_read(event.command),
        loads_fallback=_version(variables.get("AI_AGENT", "")) >= _FIRST_WITH_AGENTS_MD,
        turn=hosts.text(payload, "prompt_id") or "",
        transcript=transcript,
    )


def _version(agent: str) -> tuple[int, ...]:
    """From a name such as `claude-code_2-1-277_agent`. Compiling an expression for it would slow every call."""
    name, _, rest = agent[:100].partition("_")
    numbers = rest.partition("_")[0].split("-")[:3]
    if name != "claude-code" or not all(number.isdecimal() for number in numbers):
        return ()
    return tuple(map(int, numbers))


def _is_taken_for_a_read(command: str) -> bool:
    from resolver.hosts import commands

    program = commands.program(command)
    return program in ("cat", "head", "tail", "grep") or (program == "sed" and commands.words(command)[1:2] == ["-n"])


def has_loaded_agents_md(transcript: str) -> bool | None:
    """Settings and the provider can switch that off. None while the transcript does not show the first reply yet."""
    head = _window(transcript, from_end=False)
    if b'"type":"assistant"' not in head:
        return None
    listed = re.search(rb'"attachment":{"type":"instructions".*', head)
    return bool(listed and b'AGENTS.md","type":"Project"' in listed[0] and b"CLAUDE.local.md" not in listed[0])


def rewound_turns(transcript: str, turn: str) -> Callable[[str], bool] | None:
    """A test for the prompts that `/rewind` dropped just before this one; None while this one is not on disk.

    The transcript keeps them. They lie between this prompt's entry and the entry that it names as its parent.
    """
    tail = _window(transcript, from_end=True)
    at = tail.find(f'"promptId":"{turn}"'.encode(errors="replace"))
    if at < 0:
        return None
    start = tail.rfind(b"\n", 0, at) + 1
    parent = re.search(rb'"parentUuid":("[^"]+")', tail[start:at])
    parent_at = -1
    if parent:
        parent_at = tail.rfind(b'"uuid":' + parent[1], 0, start)
    if parent_at < 0:  # further back than was read
        return lambda other: other not in ("", turn)
    dropped = re.findall(rb'"promptId":"([^"]+)"', tail[tail.find(b"\n", parent_at) : start])
    return lambda other: other.encode(errors="replace") in dropped


def _window(transcript: str, from_end: bool) -> bytes:
    if not os.path.isfile(transcript):
        return b""
    try:
        with open(transcript, "rb") as file:
            if from_end:
                file.seek(max(os.path.getsize(transcript) - _TRANSCRIPT_WINDOW, 0))
            return file.read(_TRANSCRIPT_WINDOW)
    except OSError:
        return b""


HOST = Host(
    "claude",
    "Claude Code",
    can_ask=True,
    takes_context_before_edit=True,
    loads=Loads(
        (CLAUDE, TUCKED_CLAUDE),
        (CLAUDE, TUCKED_CLAUDE),
        CLAUDE_RULES,
        import_depth=4,
        on_edit=True,
        fallback=AGENTS,
        beside_launch=False,
    ),
    read=_read,
    write=hosts.nested_reply,
    setup=Setup(
        ".claude/settings.json",
        {
            "SessionStart": hosts.group(None, _HANDLER),
            "UserPromptSubmit": hosts.group(None, _HANDLER),
            "PreToolUse": hosts.group("|".join(_EDITS), _HANDLER),
            "PostToolUse": hosts.group("|".join(("Read", *_EDITS, "Bash", "PowerShell")), _HANDLER),
            "PreCompact": hosts.group(None, _HANDLER),
            "PostCompact": hosts.group(None, _HANDLER),
            "Stop": hosts.group(None, _HANDLER),
            "SessionEnd": hosts.group(None, _HANDLER),
        },
        {"SessionStart": (), "PreToolUse": _EDITS, "PostToolUse": ("Read",)},
        ".claude/skills/onboard/SKILL.md",
        (".claude", CLAUDE),
        lambda path: {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": path}},
        McpSetup((".mcp.json",)),
        needs_strict_json=True,
        only_at_root=True,
        advice=(
            "If Claude Code is started in a subfolder, it skips .claude/settings.json, so nothing is held or sent. "
            "Whoever starts it there needs `rulewalk install claude --local`."
        ),
        overrides=".claude/settings.local.json",
        is_off=hosts.disables_all_hooks,
    ),
)
