"""Working where no thread can be started, as when Python runs in a browser."""

import threading
from collections.abc import Callable
from typing import Any


def can_start_threads() -> bool:
    try:
        threading.Thread(daemon=True).start()
    except RuntimeError:
        return False
    return True


def start_or_run(work: Callable[[], object], name: str) -> None:
    """Starts the work in the background. Without threads, it is done before this returns."""
    try:
        threading.Thread(target=work, name=name, daemon=True).start()
    except RuntimeError:
        work()


def progress_bar(**options: Any) -> Any:
    """A tqdm bar that does not warn if it cannot start the thread that watches it."""
    from tqdm.auto import tqdm  # Imported on first use, which keeps the package's import quick.

    if not can_start_threads():
        tqdm.monitor_interval = 0
    return tqdm(**options)
