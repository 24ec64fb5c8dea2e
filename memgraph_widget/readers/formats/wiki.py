"""GOAT's LLM Wiki, the ``raw/`` and ``wiki/`` layout and Obsidian vaults; when named, any notes."""

from ...base.errors import MemoryGraphError
from ...model.records import Records, Source
from ..input import Input, Reader
from ..options import Options
from . import hindsight, mcp_memory
from ._wiki.folder import WikiFolder
from ._wiki.layouts import holds_markdown, notes_layout, wiki_at


def _detect(item: Input) -> bool:
    return item.folder is not None and wiki_at(item.folder) is not None


def _file_reader(item: Input) -> Reader | None:
    return next((each for each in (mcp_memory.READER, hindsight.READER) if each.detect(item)), None)


def _accepts(item: Input) -> bool:
    return holds_markdown(item.folder) if item.folder else _file_reader(item) is not None


def _read(item: Input, options: Options) -> Records | Source:
    if folder := item.folder:
        root, layout = wiki_at(folder) or (folder, notes_layout(folder))
        return WikiFolder(item, options, root, layout, has_map=True)
    if reader := _file_reader(item):
        return reader.read(item, options)
    raise MemoryGraphError(
        f"{item.name}: a wiki is a folder of Markdown files, a memory.jsonl or pages saved from Hindsight."
    )


_LOOKS_FOR = "a folder with raw/ and wiki/, or an Obsidian vault"
READER = Reader(
    "wiki",
    _LOOKS_FOR,
    _detect,
    _read,
    signs=(),
    accepts=_accepts,
    holds_pages=True,
    maps_notes=True,
    supplies=("times", "memory", "pages"),
)
