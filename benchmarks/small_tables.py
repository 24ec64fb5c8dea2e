"""What each file costs in a folder of small tables: ``python -m benchmarks.small_tables [FILES]``.

A file has 30 messages. The time is by the clock, and the median of three loads after a first one. The
larger folder is read on several cores.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from . import inputs
from .measuring import at_most, in_new_process, print_table
from .refreshing import folder_of


def milliseconds_a_file(root: Path, files: int, format: str | None) -> float:
    import memgraph_widget as mg

    def load() -> float:
        start = perf_counter()
        mg.load(root, format=format, strict=True)
        return perf_counter() - start

    load()  # This imports the readers.
    return 1000 * median(load() for _ in range(3)) / files


def rows(files: int) -> Iterator[list[str]]:
    for name, write in (("CSV", inputs.table_csv), ("JSON Lines", inputs.table_lines)):
        with tempfile.TemporaryDirectory() as folder:
            folder_of(write, Path(folder), files)
            for format in (None, "table"):
                time = in_new_process(milliseconds_a_file, Path(folder), files, format)
                yield [
                    f"{files:,} {name}",
                    "named" if format else "detected",
                    f"{time:.2f} ms",
                    at_most(time, 1),
                ]


if __name__ == "__main__":
    sizes = [int(sys.argv[1])] if sys.argv[1:] else [1000, 10_000]
    print_table(["Files", "Format", "A file", "Target"], (row for files in sizes for row in rows(files)))
