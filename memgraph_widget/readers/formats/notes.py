"""Markdown notes and Claude Code's memory folders: pages to read, with no claim to a structure."""

from ...base.errors import MemoryGraphError
from ..input import Input, Reader
from ..options import Options
from ._wiki.folder import WikiFolder
from ._wiki.layouts import holds_markdown, is_notes, notes_layout


def _detect(item: Input) -> bool:
    return item.folder is not None and is_notes(item.folder)


def _accepts(item: Input) -> bool:
    return item.folder is not None and holds_markdown(item.folder)


def _read(item: Input, options: Options) -> WikiFolder:
    if item.path is None or not item.is_folder:
        raise MemoryGraphError(f"{item.name}: notes are read from a folder of Markdown files.")
    return WikiFolder(item, options, item.path, notes_layout(item.path), has_map=options.maps_notes)


READER = Reader(
    "notes",
    "a folder of Markdown notes and no logs",
    _detect,
    _read,
    signs=(),
    accepts=_accepts,
    holds_pages=True,
    supplies=("times", "memory", "pages"),
)
