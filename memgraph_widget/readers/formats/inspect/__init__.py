"""The logs of Inspect AI, as ``.eval``, ``.json`` or an ``EvalLog``. A run is a sample in one epoch."""

from collections import Counter
from collections.abc import Iterable

from ....base.errors import Problem
from ....model.merge import merge
from ....model.records import Records
from ...errors import InputError
from ...input import Input, Reader
from ...options import Options
from .._json_fields import Row, as_dict
from .._tally import report_unused
from .archive import is_archive, opened
from .facts import facts_of
from .sample import sample_records

_LOOKS_FOR = "an Inspect log: an .eval file, or an object with eval and samples"


def _is_log(value: object) -> bool:
    return as_dict(as_dict(value).get("eval")).keys() >= {"task", "model", "created"}


def _detect(item: Input) -> bool:
    if item.path is None:
        return not isinstance(item.value, list | tuple) and _is_log(item.json)
    return is_archive(item) or (
        any(map(item.mentions, ("eval", "samples", "reductions"))) and _is_log(item.json)
    )


def _read(item: Input, options: Options) -> Records:
    if is_archive(item):
        with opened(item) as archive:
            return _records(item, options, archive.header(), archive.samples())
    if not _is_log(item.json):
        raise InputError(Problem(item.name, None, "not_a_log", f"is not {_LOOKS_FOR}"))
    samples = item.json.get("samples")
    return _records(item, options, item.json, samples if isinstance(samples, list) else [])


def _records(item: Input, options: Options, header: Row, samples: Iterable[object]) -> Records:
    runs, unused = [], Counter[str]()
    for place, sample in enumerate(samples):
        if not isinstance(sample, dict):
            item.problem("invalid_row", f"sample {place} is not an object and was skipped")
            continue
        run = f"{item.run}/{sample.get('id', place)}/{sample.get('epoch', 1)}"
        builder = item.builder(
            "inspect", options, run=run, metadata=facts_of(header, sample), records_tools=True
        )
        runs.append(sample_records(builder, sample, unused))
    report_unused(item, unused)
    if not runs:
        detail = "is an Inspect log with no samples: none has finished, or they were left out of it"
        raise InputError(next(iter(item.problems), Problem(item.name, None, "not_a_log", detail)))
    if (status := header.get("status", "started")) != "success":
        item.problem("unclear_value", f"the evaluation's status is {status!r:.40}, so samples may be missing")
    return merge(runs)


READER = Reader(
    "inspect",
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("eval", "samples", "reductions"),
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory"),
)
