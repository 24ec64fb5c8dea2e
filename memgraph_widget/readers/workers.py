"""Reads a large folder on several cores. Worker processes help, but the load never depends on them.

This process starts at the newest file and the workers at the oldest, until they meet. So nothing waits for a
worker that is slow or has failed, and the files that are likely to grow are read where they will be followed.

A worker is a new Python, since forking a notebook's kernel is unsafe. ``multiprocessing`` is not used, since
it would run the user's script again in each worker.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, repeat
from pathlib import Path
from queue import SimpleQueue

from ..base.errors import OptionError
from ..base.files import Stamp
from .following import Followed
from .formats import registered

SETTING = "MEMGRAPH_WIDGET_WORKERS"
_MOST_WORKERS = 3
# One worker's share must take longer to read than the worker takes to start, which is about a second.
_BYTES_IN_SHARE = 100_000_000
_FILES_IN_SHARE = 600
_LOG_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".gz", ".zst")
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_PROGRAM = f"""
import gc, sys
gc.disable()  # Imports make no garbage, and are a tenth quicker without the collector.
sys.path[:] = sys.argv[1:]
from {__package__}.worker_process import main
main()
"""
_FOLDER = Path(__file__).parent
_IMPORTED_AT = time.time_ns()
_log = logging.getLogger(__name__)

_Arrivals = SimpleQueue[tuple[Followed, Followed]]
"""Inputs, each with the copy of it that a worker has read."""


@contextmanager
def shared_with_workers(
    inputs: Sequence[Followed], files: Mapping[Followed, Stamp | None]
) -> Iterator[Iterator[Followed]]:
    """Gives each input once, for the caller to read. One that a worker has read is up to date already.

    Only those among ``files`` go to workers, since the reader of a folder nearly always stays live.
    """
    unread = {each: stamp for each, stamp in files.items() if stamp and each.can_be_read_elsewhere}
    count = _worker_count(unread)
    if not count:
        yield iter(inputs)
        return
    oldest_first = sorted(unread, key=lambda each: unread[each].written_at)
    arrivals: _Arrivals = SimpleQueue()
    with ExitStack() as running:
        try:
            for number in range(count):
                running.enter_context(_worker(oldest_first[number::count], arrivals))
        except Exception:  # The system may refuse a process or a thread, and an option may not pickle.
            _log.info("A worker could not be started, so its files are read here.", exc_info=True)
        yield _as_ready([*oldest_first, *(each for each in inputs if each not in unread)], arrivals)


def _as_ready(inputs: Sequence[Followed], arrivals: _Arrivals) -> Iterator[Followed]:
    """Gives the inputs from the last to the first. One that a worker has finished is given at once."""
    waiting = dict.fromkeys(inputs)
    while waiting:
        if arrivals.empty():
            yield waiting.popitem()[0]
            continue
        original, copy = arrivals.get()
        if original in waiting:
            del waiting[original]
            original.take_over(copy)
            yield original


def _worker_count(files: Mapping[Followed, Stamp]) -> int:
    limit = _users_limit()
    # A reader that the user registered exists only here. In a frozen program, the executable is not Python.
    if len(files) < 2 or registered or not Path(sys.executable or "").name.lower().startswith("python"):
        return 0
    size = sum(stamp.size for each, stamp in files.items() if each.origin.name.endswith(_LOG_SUFFIXES))
    shares = int(size / _BYTES_IN_SHARE + len(files) / _FILES_IN_SHARE)
    if shares < 2:
        return 0
    most = min(_usable_cores() - 1, _MOST_WORKERS) if limit is None else limit
    return min(shares - 1, len(files) - 1, most)


def _users_limit() -> int | None:
    setting = os.environ.get(SETTING, "").strip()
    if setting and not setting.isdecimal():
        raise OptionError(f"{SETTING} must be a whole number from 0 up; got {setting!r:.40}.")
    return int(setting) if setting else None


def _usable_cores() -> int:
    """A container, such as one of JupyterHub's, sees every core of its machine but may use only its quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # Where there is no quota, the file is absent or says "max".
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        return max(1, min(cores, quota // period))
    return cores


@contextmanager
def _worker(inputs: Sequence[Followed], arrivals: _Arrivals) -> Iterator[None]:
    request = pickle.dumps((_FOLDER, _IMPORTED_AT)) + pickle.dumps(inputs)
    # The current folder may be one of logs, so nothing is imported from it: hence -P, and no relative path.
    paths = [*filter(Path.is_absolute, map(Path, sys.path)), _FOLDER.parents[1]]
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM, *paths],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        arguments = process, request, inputs, arrivals
        threading.Thread(target=_exchange, args=arguments, name="memgraph-worker", daemon=True).start()
        yield
    finally:
        process.kill()
        process.wait()


def _exchange(
    process: subprocess.Popen[bytes], request: bytes, inputs: Sequence[Followed], arrivals: _Arrivals
) -> None:
    assert process.stdin and process.stdout and process.stderr
    # A worker is ended in the middle of its work, so a broken pipe or half a pickle is the usual end of this.
    with suppress(Exception), process.stdout:
        with process.stdin:
            process.stdin.write(request)
        batches = map(pickle.load, repeat(process.stdout))
        for original, copy in zip(inputs, chain.from_iterable(batches), strict=False):
            if copy:
                arrivals.put((original, copy))
    with process.stderr:
        if said := process.stderr.read().decode(errors="replace").strip():
            _log.info("A worker stopped, so its files are read here. It said: %s", said)
