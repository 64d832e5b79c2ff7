"""A progress bar that appears only once a job has turned out to be slow."""

import time
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 0.5  # seconds

# An explorer sets this to show progress in its own frame: it gets the job's name and the share done.
listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def progress(steps: Collection[T], job: str) -> Iterator[T]:
    """Yield the steps, and report how far `job` has come if it is taking a while."""
    start, report, bar = time.monotonic(), listener.get(), None
    try:
        for done, step in enumerate(steps):
            if time.monotonic() - start > PATIENCE:
                if report:
                    report(job, done / len(steps))
                elif bar is None:
                    from tqdm.auto import tqdm

                    bar = tqdm(desc=job, total=len(steps), initial=done, leave=False)
                else:
                    bar.update()
            yield step
    finally:
        if bar is not None:
            bar.close()
