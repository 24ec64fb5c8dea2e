"""A graph written by ``graph.save()``."""

import zipfile
from dataclasses import replace

from ...base.errors import Problem
from ...model.records import Records
from ...storage.container import MANIFEST, DamagedError, starts_like_saved
from ...storage.read_graph import UnsupportedError, from_bytes
from ..errors import InputError
from ..input import Input, Reader
from ..options import Options


def _detect(item: Input) -> bool:
    if starts_like_saved(item.head):
        return True
    if item.path is None or not item.head.startswith(b"PK"):
        return False
    try:  # Zipped again by another tool, in another order.
        with zipfile.ZipFile(item.path) as archive:
            return MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _read(item: Input, options: Options) -> Records:
    item.problems.clear()  # Other formats tried it as text.
    try:
        records = from_bytes(item.data)
    except DamagedError as error:
        raise InputError(Problem(item.name, None, "damaged", f"not a sound saved graph: {error}")) from error
    except UnsupportedError as error:
        raise InputError(Problem(item.name, None, "unsupported", str(error))) from error
    if options == Options():
        return records
    detail = (
        "a saved graph stays as it was first read, so options about columns and recipients have no effect"
    )
    return replace(records, problems=(Problem(item.name, None, "unused_option", detail), *records.problems))


READER = Reader(
    "saved",
    "a file written by graph.save()",
    _detect,
    _read,
    signs=(),
    supplies=("messages", "times", "tool calls", "tokens", "cost", "compactions", "memory", "pages"),
)
