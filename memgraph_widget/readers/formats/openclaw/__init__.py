"""OpenClaw: a home with all its agents' sessions, or one transcript with those that it leads to."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ....model.records import Records, Source
from ...homes import Home, project_among, stated_folder
from ...input import Input, Reader
from ...options import Options
from .._session_entries import is_session
from .._sqlite import LOGS, beside
from .._threads.following import Parser, Program, read_team
from .._threads.opening import first_records
from .._threads.thread import Thread
from .database import DATABASE, is_database
from .keys import DEFAULT_AGENT, INDEX, owner_of
from .sessions import Sessions, logs_in
from .teams import teams_among
from .transcript import Transcript

FORMAT = "openclaw"
_SIGNS = ("model-snapshot", "inter_session", "openclaw", "openclaw:bootstrap-context:full")
_OWN_FOLDERS = (".", "cron", "logs", "sessions", "tasks", "workspace")
_FILES_TRIED = 20


def _link(parsers: Sequence[Parser]) -> list[Thread]:
    teams = teams_among([each for each in parsers if isinstance(each, Transcript)])
    # A key may by now stand for a later session, which has nothing to do with this one.
    return list(teams[0].values())


_PROGRAM = Program(FORMAT, DEFAULT_AGENT, Transcript, _link)


def _is_log(path: Path) -> bool:
    """A packed archive is known by its name, which spares unpacking it."""
    return path.name == DATABASE or path.suffix == ".zst" or is_session(Input.at(path))


def _detect(item: Input) -> bool:
    if item.path is None:
        return is_session(item) and any(row.get("customType") in _SIGNS for row in first_records(item))
    if item.folder:
        return any(map(_is_log, islice(logs_in(item.folder), _FILES_TRIED)))
    if is_session(item):
        return (
            bool(owner_of(item.path))
            or item.path.with_name(INDEX).is_file()
            or any(map(item.mentions, _SIGNS))
        )
    return is_database(item)


def _read(item: Input, options: Options) -> Records | Source:
    if item.path and is_database(item):
        item.used.update(beside(item.path.resolve(), suffix) for suffix in (*LOGS, "-shm"))
    elif not item.is_folder:
        return read_team(_PROGRAM, item, options)
    _report_other_logs(item)
    return Sessions(_PROGRAM, item, options)


def _report_other_logs(item: Input) -> None:
    """Nothing else in a home is opened, so logs that somebody has put there must not go missing unsaid."""
    folders = {path.parent.name for path in item.folder.glob("*/*.jsonl")} if item.folder else set()
    for name in sorted(each for each in folders if not each.startswith(_OWN_FOLDERS)):
        item.problem(
            "unused_content",
            f"its folder {name!r} is not OpenClaw's, and was not read. Load it by its own path",
        )


def _project_of(home: Path, wanted: Path | None) -> str | None:
    folders = {stated_folder(log) for log in logs_in(home) if log.suffix == ".jsonl"}
    return project_among(set(filter(None, folders)), wanted)


_HOME = Home(
    "~/.openclaw",
    ("agents/*/sessions/*.jsonl*", f"agents/*/agent/{DATABASE}*", "workspace*/*.md", "workspace*/memory"),
    ("$OPENCLAW_STATE_DIR", "$OPENCLAW_HOME/.openclaw"),
    _project_of,
    is_one_log=True,
)
_LOOKS_FOR = "an OpenClaw home (agents/<id>/sessions), or a transcript or database from one"
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("session",),
    guards_folder=True,
    yields_ids=True,
    homes=(_HOME,),
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
