"""Progress and snapshots, on their way from the first worker to the caller's process."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from distributed import Future, Queue

from tabbyboost import _core
from tabbyboost.dask._monitor import Monitor

_LONGEST_PAUSE = 0.064


def _pauses() -> Iterator[None]:
    """Yield ever less often. A queue's own timeout would log an error each time that it ran out."""
    seconds = 0.001
    while True:
        yield
        time.sleep(seconds)
        seconds = min(2 * seconds, _LONGEST_PAUSE)


class ProgressRelay:
    """Two of Dask's queues. The caller makes it, and a copy goes to the first worker."""

    def __init__(self, monitor: Monitor, wants_progress: bool, may_stop: bool) -> None:
        self._reports, self._answers = Queue(client=monitor.client), Queue(client=monitor.client)
        self._wants_progress, self._may_stop = wants_progress, may_stop

    def report_tree(self, check: Callable[[], None], *progress: Any) -> bool:
        """On the worker: pass the progress on, and tell whether to go on."""
        if self._wants_progress:
            self._reports.put(("tree", progress))
        for _ in _pauses() if self._may_stop else ():
            if answers := self._answers.get(batch=True):
                return bool(answers[0])
            check()
        return True

    def report_snapshot(self, content: bytes) -> None:
        """On the worker: pass a snapshot on."""
        self._reports.put(("snapshot", content))

    def follow(
        self,
        monitor: Monitor,
        tasks: Sequence[Future[Any]],
        after_tree: _core.AfterTree | None,
        save_snapshot: Callable[[bytes], None] | None,
    ) -> None:
        """At the caller's: handle the reports until the tasks are done."""
        pauses, is_done = _pauses(), False
        while not is_done:
            next(pauses)
            is_done = all(task.status == "finished" for task in tasks)
            for kind, content in self._reports.get(batch=True):
                if kind == "snapshot" and save_snapshot is not None:
                    save_snapshot(content)
                elif after_tree is not None:
                    goes_on = after_tree(*content)
                    if self._may_stop:
                        self._answers.put(goes_on)
                        pauses = _pauses()
            monitor.check(tasks)

    def close(self) -> None:
        """Release this copy's hold on the queues."""
        self._reports.close()
        self._answers.close()
