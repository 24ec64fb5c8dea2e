"""A whole Claude Code folder, beside other tools: ``python -m benchmarks.claude_folder FOLDER``.

FOLDER holds ``projects/``, as ``~/.claude`` does. The peers are found on ``PATH``, and one that is absent is
left out: ``npm install ccusage@20.0.24`` and ``pip install agentsview==0.46.1``. They run with telemetry and
update checks off and, where ``unshare`` allows it, with no network at all.

Each tool has a new process, and they run by turns. Time is by the clock, from start to exit, and the median
of the turns. For those in Python, the time without starting Python and importing is given too.
Our memory is that of the process and its workers together, sampled in a turn that is not timed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import NamedTuple

import psutil  # type: ignore[import-untyped]

from .measuring import at_most, print_table

_OURS, _CCUSAGE, _UNTYPED = "memgraph_widget: link_counts() and usage()", "ccusage", "msgspec, untyped"
_MOST_MEGABYTES = 330
_LOAD = "graph = mg.load(folder); graph.link_counts(); graph.usage()"
_NO_WORKERS = "import os; os.environ['MEMGRAPH_WIDGET_WORKERS'] = '0'; import memgraph_widget as mg"
_DECODE = "for file in folder.rglob('*.jsonl'): decoder.decode_lines(file.read_bytes())"
_TOKENS_ONLY = """
class Usage(msgspec.Struct):
    input_tokens: int = 0
    output_tokens: int = 0
class Message(msgspec.Struct):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
class Line(msgspec.Struct):
    type: str
    timestamp: str | None = None
    message: Message | None = None
decoder = msgspec.json.Decoder(Line)
"""
_TIMED = """
import pathlib, sys, time, warnings
warnings.simplefilter("ignore")
folder = pathlib.Path(sys.argv[1], "projects")
{setup}
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    after_imports: float | None


def commands(folder: Path) -> dict[str, list[str]]:
    def python(setup: str, work: str) -> list[str]:
        return [sys.executable, "-c", _TIMED.format(setup=setup, work=work), str(folder)]

    found = {
        _OURS: python("import memgraph_widget as mg", _LOAD),
        "The same with no workers": python(_NO_WORKERS, _LOAD),
        _UNTYPED: python("import msgspec; decoder = msgspec.json.Decoder()", _DECODE),
        "msgspec, typed, tokens only": python(f"import msgspec{_TOKENS_ONLY}", _DECODE),
    }
    if shutil.which("ccusage"):
        found[_CCUSAGE] = ["ccusage", "claude", "daily", "--offline", "--json"]
    if shutil.which("agentsview"):
        found["agentsview, first sync"] = found["agentsview, later sync"] = ["agentsview", "sync"]
    return found


@cache
def without_network() -> list[str]:
    prefix = ["unshare", "--map-root-user", "--net"]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"], check=False).returncode == 0
    return prefix if works else []


def run(command: list[str], folder: Path, home: str) -> Timing:
    """An empty home keeps the peers from finding other logs, and from leaving anything behind."""
    is_python = command[0] == sys.executable
    environment = {
        **(os.environ if is_python else {"PATH": os.environ["PATH"], "HOME": home}),
        "TQDM_DISABLE": "1",
        "CLAUDE_CONFIG_DIR": str(folder),
        "CLAUDE_PROJECTS_DIR": str(folder / "projects"),
        "AGENTSVIEW_TELEMETRY_ENABLED": "0",
        "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
        "AGENTSVIEW_NO_DAEMON": "1",
    }
    command = [*without_network(), *command]
    start = perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    seconds = perf_counter() - start
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Timing(seconds, used.ru_utime + used.ru_stime, megabytes, float(output) if is_python else None)


def megabytes_with_workers(command: list[str]) -> float:
    """The system records each process's peak, but not that of their sum. Shared libraries count once."""
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                workers = sum(each.memory_full_info().uss for each in process.children(recursive=True))
                peak = max(peak, process.memory_info().rss + workers)
            sleep(0.01)
    return peak / 1e6


def middle(turns: list[Timing]) -> Timing:
    inner = [each.after_imports for each in turns if each.after_imports is not None]
    seconds, processor, megabytes = (median(values) for values in list(zip(*turns, strict=True))[:3])
    return Timing(seconds, processor, megabytes, median(inner) if inner else None)


def report(timings: dict[str, Timing]) -> None:
    def row(name: str, each: Timing) -> list[str]:
        inner = "" if each.after_imports is None else f"{each.after_imports:.2f} s"
        return [
            name,
            f"{each.seconds:.2f} s",
            inner,
            f"{each.processor_seconds:.2f} s",
            f"{each.megabytes:.0f} MB",
        ]

    header = ["Tool", "Time", "After imports", "Processor time", "Peak memory"]
    print_table(header, (row(name, each) for name, each in timings.items()))
    ours = timings[_OURS]
    print(f"\nPeak memory in MB, {at_most(ours.megabytes, _MOST_MEGABYTES)}.")
    for peer, limit in ((_CCUSAGE, 4), (_UNTYPED, 2)):
        if peer in timings:
            ratio = ours.seconds / timings[peer].seconds
            inner = (ours.after_imports or 0) / (timings[peer].after_imports or timings[peer].seconds)
            print(f"Against {peer}: {ratio:.1f} times, {at_most(ratio, limit)}; {inner:.1f} after imports.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the loading of a Claude Code folder.")
    parser.add_argument("folder", type=Path, help="the folder that holds projects/")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    folder = arguments.folder.expanduser().resolve()
    size = sum(len(file.read_bytes()) for file in folder.glob("projects/**/*.jsonl"))  # It fills the cache.
    if not size:
        sys.exit(f"{folder} has no transcripts in projects/.")
    tools = commands(folder)
    absent = [name for name in ("ccusage", "agentsview") if not shutil.which(name)]
    print(f"{size / 1e6:.0f} MB of transcripts. Not on PATH: {', '.join(absent) or 'none'}.\n")
    turns: dict[str, list[Timing]] = {name: [] for name in tools}
    for _ in range(arguments.turns):
        with tempfile.TemporaryDirectory() as home:
            for name, command in tools.items():
                turns[name].append(run(command, folder, home))
    timings = {name: middle(each) for name, each in turns.items()}
    timings[_OURS] = timings[_OURS]._replace(megabytes=megabytes_with_workers(tools[_OURS]))
    report(timings)


if __name__ == "__main__":
    main()
