"""OpenCode's sessions, from ``opencode export``, its database or its older storage folder."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ....base.errors import MemoryGraphError, Problem
from ....model.records import Records
from ...errors import InputError
from ...homes import Home, project_among
from ...input import Input, Reader
from ...options import Options
from .._json_fields import as_dict, object_in
from .following import FORMAT, Sessions, run_of
from .session import thread_of
from .stores import folder_of, store_at

_SESSION_ID = re.compile(r'(?<!\\)"(?:id|sessionID)"\s*:\s*"ses_')
_OPENING = re.compile(r'\s*\{\s*"(?:info"\s*:\s*\{|messages"\s*:\s*\[\s*(?:\]|\{\s*"(?:info|parts)"))')


def _is_export(value: object) -> bool:
    export = as_dict(value)
    id = as_dict(export.get("info")).get("id")
    return isinstance(id, str) and id.startswith("ses_") and isinstance(export.get("messages"), list)


def _detect(item: Input) -> bool:
    if item.path is None:
        return _is_export(item.value)
    if item.mentions("info") and _OPENING.match(item.head_text):
        return bool(_SESSION_ID.search(item.head_text))
    return store_at(item) is not None


def _read(item: Input, options: Options) -> Records | Sessions:
    if store := store_at(item):
        return Sessions(store, item, options)
    if not _is_export(item.json):
        broken = (each for each in item.problems if each.cause == "invalid_json")
        raise InputError(next(broken, Problem(item.name, None, "not_a_log", f"is not {_LOOKS_FOR}")))
    threads = [thread_of(item.json, item.name)]
    seen = {threads[0].id}
    for thread in threads:
        for child in (call.child for call in thread.calls.values() if call.child):
            if child not in seen and re.fullmatch(r"ses_\w+", child):
                seen.add(child)
                file = item.open(f"{child}.json")
                if file and _is_export(export := object_in(file, thread.problems)):
                    threads.append(thread_of(export, file.name))
    return run_of(item, options, threads)


def _project_of(path: Path, wanted: Path | None) -> str | None:
    folders: set[str] = set()
    with suppress(MemoryGraphError):
        if store := store_at(Input.at(path)):
            folders = set(filter(None, map(folder_of, store.infos().values())))
    return project_among(folders, wanted)


_DATABASE = Home("~/.local/share/opencode", ("opencode*.db",), ("$XDG_DATA_HOME/opencode",), _project_of)
_STORAGE = replace(_DATABASE, logs=("storage",), marker="storage/session")
_LOOKS_FOR = "an OpenCode export (info and messages), opencode.db, or its storage folder"
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("info",),
    guards_folder=True,
    homes=(_DATABASE, _STORAGE),
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
