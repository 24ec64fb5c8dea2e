"""Made-up messages through DuckDB to a picture: ``python -m benchmarks.engines [MESSAGES]``.

The picture is ``load``, ``explore`` and ``to_svg``. The hand-written query gives the counts that it is drawn
from: by pair, act and period, with the latest subject. Each figure is the median of three new processes.
Neither side's imports are timed, except those that ours makes while it draws the first picture. The second
picture is of a new load. Memory is the whole process's.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any

from .measuring import at_most, in_new_process, peak_megabytes, print_table

Figures = dict[str, float]
_REPEATS, _MONTH_MS = 3, 30 * 86_400_000
_MESSAGES = """
    SELECT 1767225600000 + n * $month // $count AS ts, 'm' || n AS id,
        'agent-' || hash(3 * n) % 12 AS "from", 'agent-' || hash(3 * n + 1) % 12 AS "to",
        ['request', 'inform', 'query', 'agree', 'done'][1 + (hash(3 * n + 2) % 5)::INT] AS act,
        'Task ' || n % 977 AS subject, 'Made-up message number ' || n AS text
    FROM range($count) AS numbers(n)
"""
_BY_HAND = {
    "picture": """SELECT "from", "to", act, ts // 43200000, count(*) AS n, max(ts), arg_max(subject, ts)
        FROM log GROUP BY ALL""",
    "pairs": 'SELECT "from", "to", count(*) AS n FROM log GROUP BY ALL',
}


def write_log(path: Path, count: int) -> None:
    import duckdb

    form = "parquet" if path.suffix == ".parquet" else "json"
    values = {"month": _MONTH_MS, "count": count, "path": str(path)}
    duckdb.execute(f"COPY ({_MESSAGES}) TO $path (FORMAT {form})", values)


def measured(work: Callable[[], float]) -> Figures:
    wall, processor = perf_counter(), process_time()
    messages = work()
    spent = {"wall": perf_counter() - wall, "processor": process_time() - processor}
    return {**spent, "memory": peak_megabytes(), "messages": messages}


def by_hand(path: Path, query: str) -> Figures:
    import duckdb
    import pandas  # noqa: F401 - so that its import is not timed

    read: Callable[[str], Any] = duckdb.read_parquet if path.suffix == ".parquet" else duckdb.read_json

    def count() -> Any:
        return read(str(path)).query("log", _BY_HAND[query]).df()["n"].sum()

    return measured(count) | {"again": measured(count)["wall"]}


def with_ours(path: Path) -> Figures:
    import memgraph_widget as mg
    import memgraph_widget.engines.files
    import memgraph_widget.engines.opening
    import memgraph_widget.figure
    import memgraph_widget.widget

    widgets = []

    def draw() -> float:
        widgets.append(mg.load(path, engine="duckdb", strict=True).explore())
        assert "<svg" in widgets[-1].to_svg()
        return float(widgets[-1].graph.runs["messages"].sum())

    figures = measured(draw)
    start = perf_counter()
    widgets[0].selection = [("agent-1", "agent-2")]
    figures["click"], figures["click memory"] = perf_counter() - start, peak_megabytes()
    assert "Made-up message" in widgets[0].output.outputs[0]["data"]["text/markdown"]
    figures["again"] = measured(draw)["wall"]
    for widget in widgets:
        widget.close()
    return figures


def rows_for(path: Path, count: int) -> list[list[str]]:
    in_new_process(write_log, path, count)
    turns = [
        (in_new_process(with_ours, path), *(in_new_process(by_hand, path, query) for query in _BY_HAND))
        for _ in range(_REPEATS)
    ]
    ours, query, pairs = (
        {name: median(run[name] for run in runs) for name in runs[0]} for runs in zip(*turns, strict=True)
    )
    assert ours["messages"] == query["messages"] == pairs["messages"] == count
    name = f"{path.suffix[1:]}, {path.stat().st_size / 1e6:,.0f} MB"
    path.unlink()

    def timing(work: str, clock: str, other: Figures, limit: float | None) -> list[str]:
        ratio = ours[clock] / other[clock]
        target = at_most(ratio, limit) if limit else "none"
        return [name, work, f"{ours[clock]:.2f} s", f"{other[clock]:.2f} s", f"{ratio:.2f}", target]

    memory = [f"{each['memory']:,.0f} MB" for each in (ours, query)]
    return [
        timing("To a picture", "wall", query, 2),
        timing("The same, in processor time", "processor", query, None),
        timing("The same, against counting pairs only", "wall", pairs, None),
        timing("To a second picture", "again", query, 2),
        [
            name,
            "Peak memory",
            *memory,
            f"{ours['memory'] / query['memory']:.2f}",
            at_most(ours["memory"] / 1000, 1).replace(":", " GB:"),
        ],
        [
            name,
            "A click on an edge",
            f"{ours['click']:.2f} s, {ours['click memory']:,.0f} MB",
            "",
            "",
            "none",
        ],
    ]


def main(count: int) -> None:
    print(f"{count:,} messages among 12 agents\n")
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["File", "Work", "Ours", "By hand", "Ratio", "Target"],
            (row for name in ("log.jsonl", "log.parquet") for row in rows_for(Path(folder, name), count)),
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
