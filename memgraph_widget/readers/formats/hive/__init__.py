"""A Munder Difflin hive: a registry, a roster, a log, mailboxes and memory files, each optional."""

from dataclasses import replace
from pathlib import Path

from ....base.errors import MemoryGraphError, SourceNotFoundError
from ....base.text import parse_json
from ....model.records import Records, Run
from ...following import Origin
from ...input import Input, Reader
from ...memory_files.folder import MemoryFolder
from ...options import Options
from .assemble import UNROUTED_SUBJECTS, assemble
from .folder import Folder
from .ledger import LEDGER, Ledger
from .log import Log, is_hive_row, log_files
from .mail import Mailboxes
from .memory import Histories, HiveLayout
from .roster import Roster
from .saved_log import SavedLog, is_array, is_listed_log, is_read_whole, starts_like_saved_log

_MAILBOX_SIGNS = ("memory.md", "inbox", "outbox", "cursor.json")


class Hive:
    """Follows a hive, reading only what has changed."""

    def __init__(self, item: Input, options: Options) -> None:
        assert item.path is not None
        self._item, self._options = item, options
        self._folder = Folder(_hive_folder(item.path) if item.is_folder else item.path.parent, item)
        self._log = _log(self._folder, item)
        memory = MemoryFolder(self._folder.root, self._folder.name(self._folder.root), HiveLayout(), options)
        self._roster, self._mail = Roster(self._folder, memory), Mailboxes(self._folder)
        self._histories = Histories(memory)
        # The ledger covers the whole hive, so it is no part of one log that was named alone.
        self._ledger = None if _only_log(self._folder, item) else Ledger(self._folder, item.run)
        self._records: Records | None = None
        """Absent during a reading, so that the one after an interrupt does not take it for up to date."""
        item.used.update(
            self._folder.root / name for name in ("registry.json", "tasks.json", "agents", LEDGER)
        )

    def read(self) -> Records:
        if not self._folder.root.is_dir():
            raise SourceNotFoundError(f"{self._item.name}: the hive's folder no longer exists.")
        records, self._records = self._records, None
        # Mail is filed before it is logged, so in this order every line finds its file.
        changes = [self._log.update(), self._mail.update(), self._roster.update()]
        changes.append(self._ledger is not None and self._ledger.update())
        if records is None or any(changes):
            run = Run(self._item.run, self._item.name, "hive", {"log_lines": self._log.lines})
            records = assemble(run, self._log, self._mail, self._roster, self._options, self._ledger)
            agents = (each.id for each in records.participants if each.kind == "agent")
            records = replace(records, histories=self._histories.of(agents, self._log))
        self._records = records
        return records


def _read(item: Input, options: Options) -> Records | Hive:
    if item.path is not None:
        return Hive(item, options)
    if not isinstance(item.value, list | tuple):
        raise MemoryGraphError(f"{item.name}: a hive is a folder, its log, or a list of the log's rows.")
    nowhere = Folder(Path(), item)  # Never read: rows in memory have no mailboxes and no roster.
    log = SavedLog(nowhere, Origin(item.name, item.run, value=item.value))
    log.update()
    run = Run(item.run, None, "hive", {"log_lines": log.lines})
    roster = Roster(nowhere, MemoryFolder(nowhere.root, item.name, HiveLayout(), options))
    return assemble(run, log, Mailboxes(nowhere), roster, options)


def _only_log(folder: Folder, item: Input) -> Path | None:
    return None if item.is_folder or item.path == folder.root / "log.jsonl" else item.path


def _log(folder: Folder, item: Input) -> Log:
    only_file = _only_log(folder, item)
    files = [only_file] if only_file else log_files(folder.root) or [folder.root / "log.json"]
    if len(files) == 1 and is_read_whole(files[0]):
        return SavedLog(folder, Origin(folder.name(files[0]), item.run, files[0]))
    return Log(folder, only_file)


def _hive_folder(path: Path) -> Path:
    return path / "hive" if (path / "hive").is_dir() and not _holds_hive(path) else path


def _detect(item: Input) -> bool:
    if item.path is None:
        return is_listed_log(item.value)
    if not item.is_folder:
        return _is_log(item)
    return _holds_hive(_hive_folder(item.path)) or _has_key(item.path / "roster.json", "restorable")


def _holds_hive(path: Path) -> bool:
    if _has_key(path / "registry.json", "godId"):
        return True
    if any(_is_log(Input(name=file.name, run="", path=file)) for file in log_files(path)):
        return True
    # Other tools keep an agents/ folder too, with a config.json for each agent or beside it.
    homes = [] if (path / "config.json").exists() else path.glob("agents/*")
    return any((home / sign).exists() for home in homes for sign in _MAILBOX_SIGNS)


def _has_key(path: Path, key: str) -> bool:
    return Input(name=path.name, run="", path=path).mentions(key)


def _is_log(file: Input) -> bool:
    if is_array(file.head):
        return starts_like_saved_log(file.head)
    head = file.narrow_head
    for line in head.splitlines()[:50] if b'"ts"' in head else ():
        try:
            if is_hive_row(parse_json(line[line.find(b"{") :].decode(errors="replace"))):
                return True
        except ValueError:
            continue
    return False


READER = Reader(
    "hive",
    "a hive folder (registry.json, log.jsonl or agents/*/memory.md)",
    _detect,
    _read,
    signs=("ts",),
    broadcasts_in="hives",
    part_folders=("agents",),
    mail_in_files=True,
    unrouted_subjects=UNROUTED_SUBJECTS,
    memory_headings=("durable facts", "condensed history", "recent"),
    when_quiet="No messages yet — the hive is quiet.",
    supplies=("messages", "times", "tokens", "cost", "memory"),
)
