"""The model's replies, and the tokens that each took."""

from collections.abc import Iterable

import msgspec

from ....model.builder import Fields
from .._claude_results import SYNTHETIC
from .._json_fields import Row, as_dict, as_dicts, as_word
from .._usage import added, seconds_between, tokens_in
from .lines import Line, as_name
from .threads import Thread


class Reply(msgspec.Struct, eq=False, gc=False):
    """One reply spans several lines that each repeat its usage. The last of them has the final figures."""

    thread: Thread
    prompt: Line | None
    """The line that it answers."""
    last: Line
    usage: Row
    tokens: Fields = msgspec.field(default_factory=dict)

    def model_calls(self) -> list[Fields]:
        """The reply itself, then each advisor that it asked, whose tokens its own figures leave out."""
        id = as_word(self.last.message.id) or self.last.uuid
        own = {
            "source_id": id,
            "model": as_name(self.last.message.model),
            "cost": self.last.fields.cost_usd,
            "duration": seconds_between(self.prompt.time if self.prompt else None, self.last.time),
            "is_helper": self.thread.is_helper,
            **self.tokens,
        }
        calls = [own]
        for each in as_dicts(self.usage.get("iterations")):
            if each.get("type") == "advisor_message":
                names = {"source_id": f"{id}/advisor-{len(calls)}", "model": as_word(each.get("model"))}
                calls.append({**names, "is_helper": True, **tokens_in(each)})
        return calls


def event_fields(calls: list[Fields]) -> Fields:
    """The amounts that a reply's event carries, from its ``model_calls``."""
    own = calls[0]
    fields = {
        "input_tokens": own.get("input_tokens"),
        "output_tokens": own.get("output_tokens"),
        "cost": own["cost"],
    }
    for advisor in calls[1:]:
        for name in ("input_tokens", "output_tokens"):
            fields[name] = added([fields[name], advisor.get(name)])
    return fields


def reply_id(line: Line) -> object:
    return as_word(line.message.id) or line


def replies_in(threads: Iterable[Thread]) -> dict[object, Reply]:
    """By ``reply_id``. A reply that was copied into another thread stays with the first that has it."""
    replies: dict[object, Reply] = {}
    for thread in threads:
        for before, line in zip([None, *thread.lines], thread.lines, strict=False):
            if line.kind != "assistant" or line.message.model == SYNTHETIC:
                continue
            id = reply_id(line)
            if id not in replies:
                replies[id] = Reply(thread, before if before and before.kind == "user" else None, line, {})
            reply = replies[id]
            if reply.thread is thread:
                reply.last, reply.usage = line, as_dict(line.message.usage) or reply.usage
    for reply in replies.values():
        reply.tokens = tokens_in(reply.usage)
    return replies
