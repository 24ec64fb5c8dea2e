"""What a worker of ``workers.py`` runs. It takes a pickled list of inputs, and sends back each once read."""

import gc
import pickle
import sys
import warnings
from concurrent.futures import Future, ThreadPoolExecutor

from .following import Followed
from .formats import readers
from .survey import outcome_of


def main() -> None:
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    inputs: list[Followed] = pickle.load(sys.stdin.buffer)
    readers()
    gc.freeze()  # What has been imported lasts to the end, so the garbage collector need not walk it.
    gc.enable()

    def send(data: bytes) -> None:
        results.write(data)
        results.flush()

    # The other process is busy, and a thread lets this one read on until the result has been taken.
    with ThreadPoolExecutor(1) as sender:
        sent: Future[None] | None = None
        inputs.reverse()
        while inputs:
            data = pickle.dumps(_read(inputs.pop()), pickle.HIGHEST_PROTOCOL)
            if sent:
                sent.result()  # This raises once the other process has gone.
            sent = sender.submit(send, data)


def _read(followed: Followed) -> Followed | None:
    """``None`` leaves it to the other process, if a copy would lack a warning or a live reader."""
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        outcome_of(followed)
    return None if raised or followed.is_live else followed
