"""Reads a store's export and, where it has a trace on each line, the traces that are added to it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ....base.errors import Problem
from ....base.words import counted
from ....model.records import Records
from ...growth import Appended
from ...input import Input
from ...options import Options
from .._json_fields import Row
from .._traces.runs import Traces, read_spans
from .._traces.span import Span
from .spans import Stored, root_columns, spans_of_trace

StoredIn = Callable[[Input], tuple[list[Stored], Mapping[str, Row]]]
"""Gives the spans in some rows, and the columns of each trace's run by its id."""


def read_stored(stored_in: StoredIn, item: Input, format: str, options: Options) -> Records:
    export = _Export(item.name, stored_in)
    spans, columns = export.spans_in(item)

    def spans_again(rows: Input) -> tuple[list[Span], Traces]:
        """Their problems have been counted already, so these go to an export that is thrown away."""
        return _Export(rows.name, stored_in).spans_in(rows)

    records = read_spans(spans, item, format, options, columns, export.new_spans_in, spans_again)
    if continuation := item.continuation:

        def read_on(appended: Appended) -> Records | None:
            grown = continuation(appended)
            return grown and export.with_problems(grown)

        item.continuation = read_on
    return export.with_problems(records)


class _Export:
    """Keeps the problems of all rows so far. Real traces often have some, which must not stop a refresh."""

    def __init__(self, name: str, stored_in: StoredIn) -> None:
        self._name, self._stored_in = name, stored_in
        self._of_rows: list[Problem] = []
        self._of_traces: list[Problem] = []
        self._unused: Counter[str] = Counter()
        self._empty = self._idle = self._working = 0
        self._ids: set[str] = set()

    def new_spans_in(self, rows: Input) -> tuple[list[Span], Traces] | None:
        """``None`` if they add to a known trace, since its problems, such as a missing parent, may change."""
        known = len(self._ids)
        spans, columns = self.spans_in(rows)
        return (spans, columns) if len(self._ids) == known + len(columns) else None

    def spans_in(self, item: Input) -> tuple[list[Span], Traces]:
        _ = item.rows  # The faults of parsing stay with the input.
        noticed = len(item.problems)
        stored, traces = self._stored_in(item)
        self._of_rows += _taken(item, noticed)
        by_trace: defaultdict[str, list[Stored]] = defaultdict(list)
        for each in {(each.raw.trace, each.raw.id): each for each in stored}.values():
            by_trace[each.raw.trace].append(each)
        spans = [span for each in by_trace.values() for span in spans_of_trace(each, item, self._unused)]
        self._of_traces += _taken(item, noticed)
        working = {span.trace for span in spans if span.kind != "other" or span.usage}
        self._working += len(working)
        self._idle += len(by_trace.keys() - working)
        self._empty += len(traces.keys() - by_trace.keys())
        columns = {id: root_columns(members) | traces.get(id, {}) for id, members in by_trace.items()}
        self._ids.update(traces, columns)
        return spans, {**traces, **columns}

    def with_problems(self, records: Records) -> Records:
        details = (f"left out {each}" for each in self._left_out())
        left_out = (Problem(self._name, None, "unused_content", detail) for detail in details)
        own = dict.fromkeys([*self._of_rows, *self._of_traces, *left_out])
        return replace(records, problems=(*own, *records.problems))

    def _left_out(self) -> Iterator[str]:
        for what, number in self._unused.items():
            yield f"{what} ({counted(number, 'time')})"
        if self._empty:
            yield f"{counted(self._empty, 'trace')} whose spans are not here"
        if self._working and self._idle:
            yield f"{counted(self._idle, 'trace')} with no agent, tool or model"


def _taken(item: Input, start: int) -> list[Problem]:
    """Removes the input's problems from this place on, and gives them."""
    problems = item.problems[start:]
    del item.problems[start:]
    return problems
