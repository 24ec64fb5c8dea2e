"""Saved answers of Hindsight's API: an export, the tree, a page, or a list of pages or mental models."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...base.errors import MemoryGraphError, Problem
from ...base.markdown import clean
from ...model.records import Records
from ...model.wiki import Wiki
from ..input import Input, Reader
from ..options import Options
from ..paths import real_path
from ..plain_data import as_list
from ._wiki.layouts import HINDSIGHT
from ._wiki.limits import within_page_bytes, within_page_limit
from ._wiki.linking import linked
from ._wiki.page_parser import ParsedPage, parse_page, tags_of, time_of

_SIGN = re.compile(rb'"(?:files|roots|items|markdown)"\s*:')
_LISTED_KEYS = {"id", "name", "description", "folder"}


def _read(item: Input, options: Options) -> Records:
    if not _detect(item):
        raise MemoryGraphError(f"{item.name}: holds no pages saved from Hindsight.")
    problems: list[Problem] = []
    rows: dict[str, dict[str, Any]] = {}
    for place, row in enumerate(_rows(item.json), 1):
        key = row.get("path", row.get("id")) if isinstance(row, dict) else None
        if not isinstance(key, str) or not key or key in rows:
            detail = f"entry {place} has no id or path of its own, and was skipped"
            problems.append(Problem(item.name, None, "unknown_row", detail))
        elif key != "index.md" and not key.endswith(".log.md"):
            rows[key] = row
    keys = within_page_limit(list(rows), item.name, options, problems)
    pages = [_page(clean(key), rows[key], f"{item.name} ({key})", options, problems) for key in keys]
    empty = Wiki(
        item.run,
        HINDSIGHT.provider,
        str(real_path(item.path)) if item.path else None,
        None if options.maps_notes else HINDSIGHT.no_map_because,
        pages_left_out=len(rows) - len(keys),
    )
    wiki, faults = linked(empty, pages, item.name, names={each.page.title: each.page.id for each in pages})
    return Records(wikis=(wiki,), problems=(*faults, *problems))


def _page(key: str, row: dict[str, Any], file: str, options: Options, problems: list[Problem]) -> ParsedPage:
    def said(*names: str) -> str | None:
        texts = (row.get(name) for name in names)
        return next((clean(text) for text in texts if isinstance(text, str) and text), None)

    text = within_page_bytes(said("markdown", "content", "body") or "", file, options, problems)
    found = parse_page(key, text, file, problems)
    if "path" in row:
        return found
    page = replace(
        found.page,
        path=None,
        title=said("name") or key,
        folder=said("folder"),
        type=said("type") or found.page.type,
        tags=tags_of(row.get("tags")) or found.page.tags,
        description=said("description", "source_query") or found.page.description,
        updated=time_of(said("timestamp", "last_refreshed_at")) or found.page.updated,
    )
    return replace(found, page=page)


def _rows(value: dict[str, Any]) -> Iterator[Any]:
    if not isinstance(value.get("roots"), list):
        lists = (rows for key in ("files", "items") if isinstance(rows := value.get(key), list) and rows)
        yield from next(lists, [value])
        return
    waiting = [(node, "") for node in reversed(value["roots"])]
    while waiting:
        node, folder = waiting.pop()
        if isinstance(node, dict) and node.get("kind") == "folder":
            below = f"{folder}/{node.get('name')}".lstrip("/")
            waiting += [(each, below) for each in reversed(as_list(node.get("children") or None))]
        else:
            yield {**node, "folder": folder} if isinstance(node, dict) else node


def _detect(item: Input) -> bool:
    is_likely = isinstance(item.value, dict) if item.path is None else _SIGN.search(item.head)
    if not is_likely or not isinstance(value := item.json, dict):
        return False

    def first(name: str) -> dict[str, Any]:
        rows = value.get(name)
        return rows[0] if isinstance(rows, list) and rows and isinstance(rows[0], dict) else {}

    listed = first("items").keys()
    return (
        value.keys() >= {"id", "name", "type", "markdown"}
        or (first("files").keys() >= {"path", "content"} and str(first("files")["path"]).endswith(".md"))
        or (first("roots").keys() >= {"id", "name"} and first("roots").get("kind") in ("folder", "page"))
        or listed >= {"id", "bank_id", "name"}
        or (len(value) == 1 and {"id", "name"} < listed <= _LISTED_KEYS)
    )


_LOOKS_FOR = "pages saved from Hindsight (files, roots, items or markdown)"
READER = Reader(
    "hindsight",
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("files", "roots", "items", "markdown"),
    holds_pages=True,
    supplies=("pages",),
)
