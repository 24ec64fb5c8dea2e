"""A Claude Code agent team: ``config.json`` and an inbox file for each member."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ...base.errors import MemoryGraphError
from ...model.builder import Delivery, Event, RunBuilder
from ...model.records import Records, Run
from ..homes import stated_folder
from ..input import Input, Reader
from ..options import Options
from . import claude_code
from ._claude_mail import LEAD, chatter
from ._json_fields import Row, array_in, as_dict, as_dicts, as_word, object_in, scalars, time_in

FORMAT = "claude_teams"
_INBOXES = "inboxes"
_NOT_AGENTS = {"user": "human", "human": "human", "system": "system"}


@dataclass
class _Mail:
    sender: str
    recipient: str
    time: datetime | None
    fields: Row


def _detect(item: Input) -> bool:
    if item.path is None:
        return False
    with suppress(OSError, MemoryGraphError):
        if not item.is_folder:
            return _is_inbox(item) or _is_config(item)
        inboxes = item.path if item.path.name == _INBOXES else item.path / _INBOXES
        return _is_config(Input.at(item.path / "config.json")) or any(
            _is_inbox(Input.at(path)) for path in inboxes.glob("*.json")
        )
    return False


def _is_config(file: Input) -> bool:
    return file.mentions("leadAgentId") and {"leadAgentId", "members"} <= as_dict(file.json).keys()


def _is_inbox(file: Input) -> bool:
    return file.mentions("from") and any(
        {"from", "text", "timestamp", "read"} <= mail.keys() and not mail.keys() & {"to", "recipient"}
        for mail in as_dicts(file.json)[:5]
    )


def _read(item: Input, options: Options) -> Records:
    assert item.path is not None
    builder = item.builder(FORMAT, options, run=_team_name(item))
    config: Row = {}
    if not item.is_folder and not _is_config(item):
        inboxes = [item]
    elif item.path.name == _INBOXES:
        inboxes = item.children("*.json")
    else:
        config = object_in(item.open("config.json") if item.is_folder else item, builder.problems)
        folder = item.open(_INBOXES)
        inboxes = folder.children("*.json") if folder else []
    _add_roster(builder, config)
    mail = [each for inbox in inboxes for each in _mail(builder, inbox)]
    if not config and LEAD in builder.participants:
        builder.participant(LEAD, is_lead=True)
    _add_mail(builder, mail)
    return builder.build()


def _team_name(item: Input) -> str:
    """The team's folder, where the input is only a part of it."""
    assert item.path is not None
    if item.path.parent.name == _INBOXES:
        return f"{item.path.parent.parent.name}/{item.run}"
    return item.path.parent.name if item.path.name in (_INBOXES, "config.json") else item.run


def _add_roster(builder: RunBuilder, config: Row) -> None:
    facts = scalars(config, "name", "description", "leadSessionId")
    created, session = config.get("createdAt"), facts.get("leadSessionId")
    same_team = f"{FORMAT}:{session}:{created}" if created and session is not None else None
    builder.run = replace(builder.run, metadata=facts, fingerprint=same_team)
    lead = (as_word(config.get("leadAgentId")) or "").partition("@")[0]
    for member in as_dicts(config.get("members")):
        if name := as_word(member.get("name")):
            role, extras = as_word(member.get("agentType")), scalars(member, "model")
            builder.participant(name, role=role, is_lead=name == lead if lead else None, extras=extras)
            if prompt := as_word(member.get("prompt")):
                builder.memory(name, "instructions", prompt, since="start")
    if lead:
        builder.participant(lead, is_lead=True)


def _person(builder: RunBuilder, name: str) -> str:
    kind = _NOT_AGENTS.get(name)
    if kind is None or name in builder.participants:
        return builder.participant(name)
    return builder.participant(kind, kind=kind)


def _mail(builder: RunBuilder, inbox: Input) -> list[_Mail]:
    recipient = _person(builder, Path(inbox.name.removesuffix(".gz").removesuffix(".zst")).stem)
    mail = []
    for number, entry in enumerate(array_in(inbox, builder.problems) or (), 1):
        sender = as_word(as_dict(entry).get("from"))
        if sender is None:
            builder.problem("invalid_row", f"entry {number} has no sender; it was skipped", file=inbox.name)
            continue
        time = time_in(entry.get("timestamp"), builder.problems, inbox.name, None, f"entry {number}: ")
        mail.append(_Mail(_person(builder, sender), recipient, time, entry))
    return mail


def _add_mail(builder: RunBuilder, mail: list[_Mail]) -> None:
    sent: dict[tuple[str, datetime, str], Event] = {}
    for each in sorted(mail, key=lambda each: each.time or datetime.max.replace(tzinfo=UTC)):
        text, read = each.fields.get("text"), each.fields.get("read")
        if notice := chatter(text):
            notice.update({"time": each.time, "to": each.recipient})
            builder.event("protocol", each.sender, **notice)
            continue
        # A broadcast is the same entry in several inboxes.
        key = (each.sender, each.time, text) if each.time and isinstance(text, str) else None
        message = sent.get(key) if key else None
        if message is None or message.deliveries[-1].recipient == each.recipient:
            subject = as_word(each.fields.get("summary"))
            message = builder.message(each.sender, [], time=each.time, subject=subject, text=text)
        if key:
            sent[key] = message
        was_read = read if isinstance(read, bool) else None
        message.deliver(Delivery(each.recipient, delivered=True, read=was_read))


def _is_transcript_of_team(team: Run, session: Run) -> bool:
    lead = team.metadata.get("leadSessionId")
    names = {team.metadata.get("name", team.id), *team.id.split("/")}
    is_leads = bool(lead) and lead == session.metadata.get("sessionId")
    return session.format == claude_code.FORMAT and (is_leads or session.metadata.get("teamName") in names)


def _project_of(team: Path, _: Path | None) -> str | None:
    return stated_folder(team / "config.json")


_HOME = replace(claude_code.HOME, logs=("teams/*",), project_of=_project_of)
_LOOKS_FOR = "a Claude Code team folder (config.json, inboxes/*.json)"
READER = Reader(
    FORMAT,
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("from", "leadAgentId"),
    copies_mail_of=_is_transcript_of_team,
    homes=(_HOME,),
    supplies=("messages", "times", "memory"),
)
