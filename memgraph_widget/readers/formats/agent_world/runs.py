"""Turns worlds into records, a run for each chat."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ....base.markdown import escape, quote
from ....model.builder import Delivery, Event, RunBuilder
from ....model.memory import Memory
from ....model.merge import merge
from ....model.records import Basis, Records
from ....model.remerging import Remerger
from ....model.schema import MODEL_CALLS, ToolStatus
from ...input import Input
from ...options import Options
from .._json_fields import Place, as_dict, as_word, parsed, scalars
from .._outcomes import exit_status, gravest, status_in
from .._usage import tokens_in
from .mentions import addressees
from .messages import HARNESS, UNKNOWN_AUTHOR, Message, messages_of, tool_display
from .world import HUMAN, Chat, Row, World

FORMAT = "agent_world"
_ENVELOPE = "tool_execution_envelope"


class WrittenChats:
    """For a stream, whose chats only ever grow: the records of each, until it or the roster does."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, Records]] = {}
        self.merger = Remerger()

    def get(self, run: str, chat: Chat, world: World, write: Callable[[], Records]) -> Records:
        extent = id(chat), len(chat.rows), len(chat.declined), dict(chat.usage), dict(chat.facts)
        state = extent, len(world.agents)
        if run not in self._known or self._known[run][0] != state:
            self._known[run] = state, write()
        return self._known[run][1]


def records_of(
    worlds: list[World], item: Input, options: Options, written: WrittenChats | None = None
) -> Records:
    in_use = [world for world in worlds if world.agents or any(chat.rows for chat in world.chats.values())]
    uses = Counter(id for world in in_use for id in world.agents)
    parts, taken = [], set()
    instructions: dict[str, tuple[Memory, ...]] = {}
    for world in in_use or worlds[:1] or [World(None)]:
        # An id is unique only within its world.
        ids = {id: f"{world.id}/{id}" if uses[id] > 1 and world.id else id for id in world.agents}
        for id, agent in world.agents.items():
            if agent.prompt and agent.prompt.strip():
                instructions[ids[id]] = (Memory("instructions", agent.prompt),)
        chats = {
            id: chat for id, chat in world.chats.items() if id or chat.rows or chat.declined or chat.usage
        }
        for chat_id, chat in sorted(chats.items(), key=lambda pair: pair[0] or "") or [(None, Chat())]:
            run = chat_id or world.id or item.run
            run = f"{world.id}/{run}" if run in taken else run
            taken.add(run)
            facts = {**scalars({"worldId": world.id}, "worldId"), **world.facts, **chat.facts}
            if title := facts.pop("title", None):
                facts.setdefault("name", title)
            builder = item.builder(FORMAT, options, run=run, metadata=facts, records_tools=True)
            write = partial(_ChatWriter(builder, world, ids).write, chat)
            parts.append(written.get(run, chat, world, write) if written else write())
    records = written.merger.merge(parts) if written else merge(parts)
    held = records.memories
    return replace(
        records,
        memories={id: instructions.get(id, ()) + held.get(id, ()) for id in instructions | dict(held)},
        problems=(*(problem for world in worlds for problem in world.problems), *records.problems),
    )


class _ChatWriter:
    def __init__(self, builder: RunBuilder, world: World, ids: dict[str, str]) -> None:
        self._builder, self._world, self._ids = builder, world, ids
        self._tools: dict[str | None, str | None] = {}
        self._open_calls: dict[tuple[str, str | None], bool] = {}
        self._results: dict[tuple[str, str | None], Event] = {}
        self._statuses: dict[Event, ToolStatus | None] = {}
        self._known = {*world.agents, HUMAN, *HARNESS}

    def write(self, chat: Chat) -> Records:
        builder, world = self._builder, self._world
        for id, agent in world.agents.items():
            main = world.facts.get("mainAgent")
            builder.participant(
                self._ids[id],
                name=as_word(agent.config.get("name")),
                # Agents that are talking still read "inactive".
                status="error" if agent.config.get("status") == "error" else None,
                is_lead=id == str(main).strip().lower().replace(" ", "-") if main else None,
                extras=scalars(agent.config, "provider", "model") or None,
            )
        messages = messages_of(chat, world)
        self._known.update(message.row.sender for message in messages)
        usage = dict(chat.usage)
        for step, message in enumerate(messages):
            first = len(builder.events)
            self._add(message, {"step": step, "time": message.time})
            if len(builder.events) > first and (spent := usage.pop(message.row.id or "", None)):
                builder.events[first].fields.update({"input_tokens": spent[1], "output_tokens": spent[2]})
                self._model_call(builder.events[first], message.row.sender, message.row.id)
        for id, (name, read, written) in usage.items():
            spender = name and self._id(name)
            event = builder.event(
                "protocol", spender, source_id=id, act="usage", input_tokens=read, output_tokens=written
            )
            self._model_call(event, name, id)
        self._add_memories(chat)
        # Message ids are random, so a store and a stream that begin with the same one hold the same chat.
        first_id = next((message.row.id for message in messages if message.is_speech), None)
        builder.run = replace(builder.run, fingerprint=first_id and f"{FORMAT}:{first_id}")
        return builder.build()

    def _model_call(self, event: Event, name: str | None, id: str | None) -> None:
        """The model is the one that the agent is set to now, since no call records its own."""
        agent, fields = self._world.agents.get(name or ""), event.fields
        if amounts := tokens_in(fields):
            model = as_word(agent.config.get("model")) if agent else None
            place = {"step": fields["step"], "time": fields.get("time"), "agent": event.sender}
            self._builder.row(MODEL_CALLS, **amounts, **place, source_id=id, model=model)

    def _outcome(self, result: Event, row: Row) -> None:
        """Each copy of a result may know something of how the call ended. Some tools wrap their results."""
        envelope = as_dict(parsed(row.text)) if _ENVELOPE in row.text else {}
        stated = status_in(envelope) if envelope.get("__type") == _ENVELOPE else None
        exited = exit_status(envelope.get("result", row.text))
        status = self._statuses[result] = gravest(self._statuses.get(result), row.status, stated, exited)
        self._builder.tool_outcome(result, status, seconds=row.seconds)

    def _id(self, name: str) -> str:
        if name in self._ids:
            return self._ids[name]
        if name == HUMAN or name in HARNESS:
            return self._builder.participant(name, kind="human" if name == HUMAN else "system")
        is_known = name in self._known and name != UNKNOWN_AUTHOR
        return self._builder.participant(name, kind="agent" if is_known else "unknown")

    def _add(self, message: Message, place: Place) -> None:
        builder, row = self._builder, message.row
        sender = self._id(row.sender)
        if message.is_speech:
            if row.text.strip() or message.holders or not message.calls:
                reply_to = message.reply_to
                if message.parent and not message.parent_is_guess:
                    reply_to = message.parent.row.id
                to = list(self._deliveries(message))
                builder.message(sender, to, **place, source_id=row.id, text=row.text, reply_to=reply_to)
        elif row.role == "tool":
            # A result is in memory and among the events too.
            id = row.answers_call
            if id is None or self._open_calls.get((sender, id), True):
                self._open_calls[sender, id] = False
                result = builder.event("tool_result", sender, **place, source_id=row.id, text=row.text)
                result.fields |= {"reply_to": id, "tool": self._tools.get(id)}
                self._results[sender, id] = result
            self._outcome(self._results[sender, id], row)
        elif row.role != "call":
            act = row.role if row.role in ("error", "system") else "tool output"
            text = tool_display(row.text) or row.text
            builder.event("protocol", sender, **place, source_id=row.id, act=act, text=text)
        for call in message.calls:
            id, function = as_word(call.get("id")), as_dict(call.get("function"))
            if row.role == "call" and (sender, id) in self._open_calls:
                continue
            tool, arguments = as_word(function.get("name")), function.get("arguments")
            self._tools[id], self._open_calls[sender, id] = tool, True
            builder.event("tool_call", sender, **place, source_id=id, tool=tool, text=arguments)

    def _deliveries(self, message: Message) -> Iterator[Delivery]:
        row, answered = message.row, message.answered_by
        names = dict.fromkeys(addressees(row.text, self._known, answered))
        names = {HUMAN if name in ("user", "you") and name not in self._ids else name: None for name in names}
        declined = [id for id in dict.fromkeys(message.declined_by) if id not in message.holders]
        holders = message.holders + declined
        for name in holders:
            self._known.add(name)
            replied = name in answered and name not in message.declined_by
            yield Delivery(self._id(name), addressed=name in names, delivered=True, replied=replied)
        for name in names | answered:
            if name in holders or name == row.sender:
                continue
            if name in answered and not self._has_memory(name):
                basis: Basis = "stated" if name in names else "structural" if answered[name] else "inferred"
                if basis == "inferred":
                    self._builder.rule("answered a message to everyone")
                yield Delivery(self._id(name), basis, name in names, delivered=True, replied=True)
            elif name in names:
                is_nobody = self._world.has_roster and name not in self._known
                is_lost = is_nobody or self._has_memory(name)
                has_replied = True if name in answered else None
                yield Delivery(self._id(name), delivered=False if is_lost else None, replied=has_replied)
        is_answer = message.parent and message.parent.row.sender == HUMAN and row.sender != HUMAN
        is_placeholder = message.calls and row.text.startswith("Calling ")
        if is_answer and HUMAN not in names and not is_placeholder:
            if message.parent_is_guess:
                self._builder.rule("answer after a tool call")
            yield Delivery(self._id(HUMAN), "inferred" if message.parent_is_guess else "structural")

    def _has_memory(self, name: str) -> bool:
        return name in self._world.agents and self._world.agents[name].memory_is_known

    def _add_memories(self, chat: Chat) -> None:
        entries: dict[str, list[str]] = {}
        for row in chat.rows:
            if row.owner and row.role in ("user", "assistant") and row.text.strip():
                heading = f"From {escape(row.sender)}:" if row.is_received else "Wrote:"
                entries.setdefault(row.owner, []).append(f"{heading}\n\n{quote(row.text)}")
        for owner, texts in entries.items():
            self._known.add(owner)
            self._builder.memory(self._id(owner), "saved context", "\n\n".join(texts), since="end")
