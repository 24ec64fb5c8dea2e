"""What a worker of ``workers.py`` runs. It takes a pickled list of inputs, and sends them back once read."""

import gc
import pickle
import sys
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from time import monotonic

from ..base.files import stamp
from .following import Followed
from .formats import readers
from .survey import outcome_of

_BATCH_SECONDS = 0.03


def main() -> None:
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    readers()
    _check_same_code(*pickle.load(sys.stdin.buffer))
    inputs: deque[Followed] = deque(pickle.load(sys.stdin.buffer))
    gc.freeze()  # What has been imported lasts to the end, so the garbage collector need not walk it.
    gc.enable()

    def send(data: bytes) -> None:
        results.write(data)
        results.flush()

    # The other process is busy, and a thread lets this one read on until the result has been taken.
    with ThreadPoolExecutor(1) as sender:
        sent: Future[None] | None = None
        for batch in _batches(inputs):
            data = pickle.dumps(batch, pickle.HIGHEST_PROTOCOL)
            if sent:
                sent.result()  # This raises once the other process has gone.
            sent = sender.submit(send, data)


def _check_same_code(folder: Path, imported_at: int) -> None:
    """This package may have been upgraded under a running kernel, and one load must not mix two versions."""
    stamps = filter(None, map(stamp, folder.parent.rglob("*.py")))
    is_changed = any(max(each.written_at, each.changed_at) > imported_at for each in stamps)
    if is_changed or folder != Path(__file__).parent:
        sys.exit("The installed code is not that which is running. Restart Python to use several cores.")


def _batches(inputs: deque[Followed]) -> Iterator[list[Followed | None]]:
    """Small files go together, since their pickles then share much. What was sent is let go of."""
    while inputs:
        batch: list[Followed | None] = []
        due = monotonic() + _BATCH_SECONDS
        while inputs and monotonic() < due:
            batch.append(_read(inputs.popleft()))
        yield batch


def _read(followed: Followed) -> Followed | None:
    """``None`` leaves it to the other process, if a copy would lack a warning or a live reader."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        outcome_of(followed)
    return None if raised or followed.is_live else followed
