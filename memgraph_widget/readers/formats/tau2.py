"""Results of tau2-bench: a run for each simulation, in which the user is a model too, and may call tools."""

from ...base.errors import MemoryGraphError
from ...model.builder import Delivery, Event, RunBuilder
from ...model.merge import merge
from ...model.records import Records
from ...model.schema import MODEL_CALLS
from ..input import Input, Reader
from ..options import Options
from ._chat_rows import content_text, parse_call
from ._json_fields import Row, as_dict, as_dicts, as_word, scalars
from ._usage import paid, tokens_in

FORMAT = "tau2"
_OTHER = {"assistant": "user", "user": "assistant"}
_FACTS = ("task_id", "trial", "termination_reason", "duration", "agent_cost", "user_cost", "seed")


def _detect(item: Input) -> bool:
    if item.path is not None and not (item.mentions("user_info") or item.mentions("simulations")):
        return False
    return {"info", "tasks", "simulations"} <= as_dict(item.json).keys()


def _read(item: Input, options: Options) -> Records:
    results = as_dict(item.json)
    simulations, info = as_dicts(results.get("simulations")), as_dict(results.get("info"))
    if not simulations:
        raise MemoryGraphError(f"{item.name}: holds no tau2 simulations.")
    environment = as_dict(info.get("environment_info"))
    models = {
        who: as_word(as_dict(info.get(key)).get("llm"))
        for who, key in (("assistant", "agent_info"), ("user", "user_info"))
    }
    scenarios = {
        as_word(task.get("id")): task.get("user_scenario") for task in as_dicts(results.get("tasks"))
    }
    parts = []
    for place, simulation in enumerate(simulations):
        facts = scalars(simulation, *_FACTS) | scalars(simulation.get("reward_info"), "reward")
        facts |= scalars(environment, "domain_name") | scalars(
            {"agent_llm": models["assistant"], "user_llm": models["user"]}
        )
        run = item.run if len(simulations) == 1 else f"{item.run}/{place}"
        same_run = (id := as_word(simulation.get("id"))) and f"{FORMAT}:{id}"
        builder = item.builder(
            FORMAT, options, run=run, metadata=facts, records_tools=True, fingerprint=same_run
        )
        builder.participant("assistant")
        builder.participant("user", kind="human", role="simulated by a model")
        scenario = as_dict(scenarios.get(as_word(simulation.get("task_id")))).get("instructions")
        for who, text in (("assistant", environment.get("policy")), ("user", _as_markdown(scenario))):
            if isinstance(text, str) and text:
                builder.memory(who, "instructions", text, since="start")
        _write(builder, simulation, models)
        parts.append(builder.build())
    return merge(parts)


def _as_markdown(scenario: object) -> object:
    if not isinstance(scenario, dict):
        return scenario
    return "\n\n".join(f"{name}: {text}" for name, text in scenario.items() if text)


def _write(builder: RunBuilder, simulation: Row, models: dict[str, str | None]) -> None:
    if simulation.get("ticks") and not simulation.get("messages"):
        builder.problem("unused_content", f"run {builder.run.id} is a voice run, whose ticks are not read")
    tools: dict[str | None, str | None] = {}
    for step, row in enumerate(as_dicts(simulation.get("messages"))):
        place, role = {"step": step, "time": row.get("timestamp")}, as_word(row.get("role"))
        if role == "tool":
            for result in as_dicts(row.get("tool_messages")) or [row]:
                id, caller = as_word(result.get("id")), as_word(result.get("requestor")) or "assistant"
                time, text = result.get("timestamp"), content_text(result.get("content"))
                event = builder.event(
                    "tool_result", caller, step=step, time=time, reply_to=id, tool=tools.get(id), text=text
                )
                if isinstance(result.get("error"), bool):
                    builder.tool_outcome(event, "error" if result["error"] else "ok")
        elif role in _OTHER:
            events, calls = [], list(map(parse_call, as_dicts(row.get("tool_calls"))))
            if row.get("content") or not calls:
                text = content_text(row.get("content"))
                events.append(
                    builder.message(role, [Delivery(_OTHER[role], "structural")], **place, text=text)
                )
            for call in calls:
                tools[call.id] = call.tool
                events.append(
                    builder.event(
                        "tool_call", role, **place, source_id=call.id, tool=call.tool, text=call.arguments
                    )
                )
            _spend(builder, events[0], row, models[role])
        else:
            builder.event("protocol", None, **place, subject=role, text=content_text(row.get("content")))


def _spend(builder: RunBuilder, event: Event, row: Row, model: str | None) -> None:
    response = as_dict(row.get("raw_data"))  # It repeats the usage, with the cached tokens.
    if tokens := tokens_in(row.get("usage")) | tokens_in(response.get("usage")):
        cost, seconds = paid(row.get("cost")), row.get("generation_time_seconds")
        event.fields |= {name: tokens.get(name) for name in ("input_tokens", "output_tokens")} | {
            "cost": cost
        }
        place = {name: event.fields[name] for name in ("step", "time")}
        model = as_word(response.get("model")) or model
        builder.row(
            MODEL_CALLS, **place, **tokens, agent=event.sender, model=model, cost=cost, duration=seconds
        )


READER = Reader(
    FORMAT,
    "tau2-bench results (info, tasks and simulations)",
    _detect,
    _read,
    signs=("user_info", "simulations"),
    supplies=("messages", "times", "tool calls", "tokens", "cost", "memory"),
)
