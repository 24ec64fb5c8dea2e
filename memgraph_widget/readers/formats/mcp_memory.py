"""The MCP memory server's ``memory.jsonl``: entities with observations, and typed relations between them."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ...base.errors import Problem
from ...base.markdown import clean, escape
from ...model.records import Records
from ...model.wiki import BrokenLink, Link, Page, Wiki
from ..input import Input, Reader
from ..jsonl import json_fault
from ..options import Options
from ..paths import real_path
from ._wiki.limits import within_page_bytes, within_page_limit

_SIGN = re.compile(rb'"entityType"\s*:|"relationType"\s*:')
_ENTITY_KEYS = ("type", "name", "entityType", "observations")
_SNIFFED_ROWS = 5
_Row = tuple[int | None, Any]


def _read(item: Input, options: Options) -> Records:
    problems: list[Problem] = []
    if _is_in_lines(item):  # What detection noted is superseded, since a line may hold several objects.
        item.problems[:] = [each for each in item.problems if each.line is None]
    entities: dict[str, dict[str, Any]] = {}
    relations: dict[Link, int | None] = {}
    for line, row in _rows(item, problems):
        if _is_entity(row):
            name, stated = clean(row["name"]), row.get("observations") or []
            observations = stated if isinstance(stated, list) else [stated]
            if name in entities:
                detail = f"the entity {name!r} is defined again; the observations of both are kept"
                problems.append(Problem(item.name, line, "duplicate_entity", detail))
                observations = [*entities[name]["observations"], *observations]
            entities[name] = {**entities.get(name, {}), **row, "observations": observations}
        elif _is_relation(row):
            ends = clean(row["from"]), clean(row["to"])
            relations.setdefault(Link(*ends, "relation", clean(str(row["relationType"]))), line)
        else:
            detail = "is neither an entity with a name nor a relation with two ends, and was skipped"
            problems.append(Problem(item.name, line, "unknown_row", detail))
    names = dict.fromkeys(within_page_limit(list(entities), item.name, options, problems))
    broken: dict[BrokenLink, None] = {}
    for link, line in relations.items():
        missing = [end for end in (link.source, link.target) if end not in entities]
        present = [end for end in (link.source, link.target) if end in names]
        if missing and present:
            broken[BrokenLink(present[0], missing[0])] = None
        elif len(missing) == 2:
            ends_named = f"neither {link.source!r} nor {link.target!r}"
            detail = f"{ends_named} is an entity, so their relation is not drawn"
            problems.append(Problem(item.name, line, "dangling_relation", detail))
    wiki = Wiki(
        item.run,
        "MCP memory server",
        str(real_path(item.path)) if item.path else None,
        pages=tuple(_page(name, entities[name], item.name, options, problems) for name in names),
        links=tuple(
            link
            for link in relations
            if link.source != link.target and names.keys() >= {link.source, link.target}
        ),
        broken=tuple(broken),
        pages_left_out=len(entities) - len(names),
    )
    return Records(wikis=(wiki,), problems=tuple(problems))


def _page(name: str, row: dict[str, Any], file: str, options: Options, problems: list[Problem]) -> Page:
    # Observations are plain text, in which brackets are no link.
    body = "\n".join(f"- {escape(each)}" for each in dict.fromkeys(map(str, row["observations"])))
    return Page(
        name,
        " ".join(name.split()),
        within_page_bytes(body, f"{file} ({name})", options, problems),
        type=clean(str(row["entityType"])) if row.get("entityType") else None,
        metadata={key: value for key, value in row.items() if key not in _ENTITY_KEYS},
    )


def _is_in_lines(item: Input) -> bool:
    return item.path is not None and item.text.lstrip().partition("\n")[0].strip() not in ("{", "[")


def _rows(item: Input, problems: list[Problem]) -> Iterator[_Row]:
    if not _is_in_lines(item):
        yield from ((None, row) for each in item.rows for row in _unwrapped(each))
        return
    for number, line in enumerate(item.text.split("\n"), 1):
        try:
            yield from ((number, row) for value in _values(line) for row in _unwrapped(value))
        except ValueError as error:
            detail = f"not valid JSON ({json_fault(error)}); the rest of the line was skipped"
            problems.append(Problem(item.name, number, "invalid_json", detail))


def _values(line: str) -> Iterator[Any]:
    decode, line = json.JSONDecoder().raw_decode, line.strip()
    while line:
        try:
            value, end = decode(line)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        yield value
        line = line[end:].lstrip()


def _unwrapped(value: Any) -> list[Any]:
    """The server's ``read_graph`` tool gives the same rows in two lists."""
    if isinstance(value, dict) and isinstance(value.get("entities"), list):
        relations = value.get("relations")
        return [*value["entities"], *(relations if isinstance(relations, list) else ())]
    return value if isinstance(value, list) else [value]


def _is_entity(row: Any) -> bool:
    is_named = isinstance(row, dict) and isinstance(row.get("name"), str) and bool(row["name"].strip())
    return is_named and (row.get("type") == "entity" or ("type" not in row and "entityType" in row))


def _is_relation(row: Any) -> bool:
    has_ends = isinstance(row, dict) and all(isinstance(row.get(end), str) for end in ("from", "to"))
    return has_ends and "relationType" in row and row.get("type", "relation") == "relation"


def _detect(item: Input) -> bool:
    if item.path is None:
        rows = _unwrapped(item.value) if isinstance(item.value, dict | list) else []
    elif _SIGN.search(item.head):
        rows = [row for _, row in islice(_rows(item, []), _SNIFFED_ROWS)]
    else:
        return False
    return any((_is_entity(row) and "entityType" in row) or _is_relation(row) for row in rows[:_SNIFFED_ROWS])


_LOOKS_FOR = "the MCP memory server's memory.jsonl (entityType, relationType)"
READER = Reader(
    "mcp_memory",
    _LOOKS_FOR,
    _detect,
    _read,
    signs=("entityType", "relationType"),
    holds_pages=True,
    supplies=("pages",),
)
