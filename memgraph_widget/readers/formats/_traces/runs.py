"""Makes runs of a file's spans and, when the file grows, makes again only those that new spans belong to."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from ....model.merge import merge
from ....model.records import Records
from ....model.remerging import Remerger
from ...growth import Appended, Rows, is_worth_following
from ...input import Input
from ...options import Options
from .._json_fields import EARLIEST
from .conversation import Conversation
from .duplicates import call_keys
from .span import Span
from .tree import arrange, split_into_runs

Traces = Mapping[str, Mapping[str, object]]
"""Further metadata, by the id of a trace."""
SpansIn = Callable[[Rows], tuple[list[Span], Traces] | None]
"""Reads some rows of a file. It gives ``None`` if they cannot be understood without the others."""


def read_spans(
    spans: list[Span],
    item: Input,
    format: str,
    options: Options,
    traces: Traces | None = None,
    spans_in: SpansIn | None = None,
    spans_again: SpansIn | None = None,
) -> Records:
    """A run for each group of linked traces. With ``spans_in``, a JSON Lines file is followed.

    ``spans_again`` is for rows that were read before, where ``spans_in`` must get each only once.
    """
    item.forget_json()
    if spans_in and item.line(0) is not None and is_worth_following(item):
        growing = _GrowingSpans(format, options, dict(traces or {}), spans_in, spans_again or spans_in)
        return growing.read_first(spans, item)
    return _records(split_into_runs(spans), len(spans), item, format, options, traces or {})


def _records(
    runs: list[list[Span]], spans: int, item: Input, format: str, options: Options, traces: Traces
) -> Records:
    if not runs:
        builder = item.builder(format, options)
        builder.problem("no_agents", f"none of its {spans:,} spans is an agent, a tool or a model call")
        return builder.build()
    return merge([_run(run, item, format, options, traces, is_only=len(runs) == 1) for run in runs])


def _run(
    spans: list[Span], item: Input, format: str, options: Options, traces: Traces, *, is_only: bool = False
) -> Records:
    trace = next(span.trace for span in spans if span.kind != "roster" or span.usage)
    metadata: dict[str, object] = {"trace_id": trace or None, **traces.get(trace, {})}
    for span in spans:
        metadata = {**span.metadata, **metadata}
    builder = item.builder(
        format,
        options,
        run=None if is_only else f"{item.run}/{trace}",
        metadata=metadata,
        records_tools=True,
        fingerprint=_fingerprint(spans),
    )
    Conversation(arrange(spans, builder), builder).write()
    return builder.build()


def _fingerprint(spans: list[Span]) -> str:
    # To the second, since containers round differently.
    keys = sorted(f"{span.trace} {span.id} {span.name} {span.start!s:.19}" for span in spans)
    return "spans:" + hashlib.sha256(ascii(keys).encode()).hexdigest()


@dataclass(eq=False, slots=True)
class _Group:
    """Traces that are read together, since they link to each other or may record one call to a model."""

    ties: list[Hashable] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)
    runs: list[Records] = field(default_factory=list)


class _GrowingSpans:
    """Keeps no span. It knows the lines of each group, and reads them again when the group gets more."""

    def __init__(
        self,
        format: str,
        options: Options,
        traces: dict[str, Mapping[str, object]],
        spans_in: SpansIn,
        spans_again: SpansIn,
    ) -> None:
        self._format, self._options, self._traces = format, options, traces
        self._spans_in, self._spans_again = spans_in, spans_again
        self._groups: dict[Hashable, _Group] = {}
        self._starts: dict[Records, tuple[datetime, str, str]] = {}
        """Each run, with what gives its place among the others."""
        self._merger = Remerger()

    def read_first(self, spans: list[Span], item: Input) -> Records:
        self._tie(spans)
        runs = split_into_runs(spans)
        if len(runs) < 2 or _has_lone_roster(spans):
            return _records(runs, len(spans), item, self._format, self._options, self._traces)
        item.continuation = self._read_on
        return self._with_runs(runs, item)

    def _read_on(self, appended: Appended) -> Records | None:
        new = self._spans_in(appended.rows)
        if new is None:
            return None
        spans, traces = new
        self._traces |= traces
        self._tie(spans)
        ids = {*traces, *(span.trace for span in spans)}
        groups = {self._groups[id] for id in ids if id in self._groups}
        lines = {line for group in groups for line in group.lines} - appended.rows.by_line.keys()
        if lines:
            rows = appended.with_earlier(lines)
            found = self._spans_again(rows)
            if found is None or rows.problems:
                return None
            # A line can hold the spans of other traces too.
            spans = [span for span in found[0] if self._groups[span.trace] in groups]
        runs = split_into_runs(spans)
        for group in groups:
            while group.runs:
                del self._starts[group.runs.pop()]
        if len(self._starts) + len(runs) < 2 or _has_lone_roster(spans):
            return None
        return self._with_runs(runs, appended.rows)

    def _with_runs(self, runs: list[list[Span]], item: Input) -> Records:
        for run in runs:
            first = run[0]
            start = first.start or EARLIEST, first.id, first.trace
            records = _run(run, item, self._format, self._options, self._traces)
            self._starts[records] = start
            self._groups[first.trace].runs.append(records)
        return self._merger.merge(sorted(self._starts, key=self._starts.__getitem__))

    def _tie(self, spans: list[Span]) -> None:
        for span in spans:
            group = self._group_of(span.trace)
            for tie in _ties(span):
                group = self._joined(group, self._group_of(tie))
            if span.line is not None:
                group.lines.add(span.line)

    def _group_of(self, tie: Hashable) -> _Group:
        if tie not in self._groups:
            self._groups[tie] = _Group([tie])
        return self._groups[tie]

    def _joined(self, one: _Group, other: _Group) -> _Group:
        if one is other:
            return one
        small, large = sorted((one, other), key=lambda group: len(group.ties))
        self._groups |= dict.fromkeys(small.ties, large)
        large.ties += small.ties
        large.lines |= small.lines
        large.runs += small.runs
        return large


def _ties(span: Span) -> Iterator[Hashable]:
    """A call is known by a hash, so that its prompt need not be kept."""
    yield from span.linked_traces
    if span.kind == "model":
        yield from map(hash, call_keys(span))


def _has_lone_roster(spans: list[Span]) -> bool:
    """An agent that was created in a trace of its own belongs to whichever run starts next."""
    created = {span.trace for span in spans if span.kind == "roster"}
    return bool(created) and not created <= {span.trace for span in spans if span.is_work}
