"""A Gemini CLI chat, with those of its subagents, which lie in a folder that is named for its session."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...homes import Home
from ...input import Input, Reader
from ...plain_data import as_list
from .._json_fields import as_dict
from .._threads.following import Parser, Program, read_team
from .._threads.thread import Call, Thread
from .chat import Chat, agent_named
from .projects import project_of

FORMAT = "gemini_cli"
_KEYS = ("sessionId", "projectHash")
_HEADER = re.compile(r'(?<!\\)"projectHash"\s*:\s*"')


def _detect(item: Input) -> bool:
    if item.path is None:
        first = as_dict(next(iter(as_list(item.value)), None))
        return all(key in first for key in _KEYS)
    return all(map(item.mentions, _KEYS)) and bool(_HEADER.search(item.head_text))


def _link(parsers: Sequence[Parser]) -> list[Thread]:
    chats = [each for each in parsers if isinstance(each, Chat)]
    sessions = {chat.session: chat for chat in chats}
    stated = {call.child: call for chat in chats for call in chat.thread.calls.values() if call.child}
    root = chats[0].thread
    if "cwd" not in root.facts and chats[0].path and (project := project_of(chats[0].path)):
        root = replace(root, facts={**root.facts, "cwd": project})
    threads = [root]
    for child in chats[1:]:
        call = stated.get(child.thread.id) or _call_around(sessions.get(child.thread.parent), child)
        threads.append(replace(child.thread, name=agent_named(call) if call else None))
    return threads


def _call_around(parent: Chat | None, child: Chat) -> Call | None:
    """Early versions do not say which call started a child. It is named if only one was running."""
    if parent is None or child.started is None:
        return None
    running = [
        call for call, end in parent.ends.items() if call.time and end and call.time <= child.started <= end
    ]
    return running[0] if len(set(map(agent_named, running))) == 1 else None


_LOOKS_FOR = "a Gemini CLI chat (JSON or JSON Lines with sessionId and projectHash)"
_LOGS = ("tmp/*/chats/session-*.json", "tmp/*/chats/session-*.jsonl")
_HOME = Home("~/.gemini", _LOGS, ("$GEMINI_CLI_HOME/.gemini",), project_of, settings="settings.json")
_READ = partial(read_team, Program(FORMAT, "gemini", Chat, _link))
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _READ,
    signs=("projectHash",),
    homes=(_HOME,),
    supplies=("messages", "times", "tool calls", "tokens", "compactions", "memory"),
)
