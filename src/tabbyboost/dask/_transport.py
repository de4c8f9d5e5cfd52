"""Messages between the tasks of one fit, over the connections that Dask's workers keep."""

import asyncio
import threading
from concurrent.futures import CancelledError
from typing import Any

import numpy as np
from distributed import Status, get_worker
from distributed.protocol.serialize import to_serialize
from numpy.typing import NDArray

from tabbyboost.dask._monitor import lost_worker

_HANDLER = "tabbyboost_deliver"
_SECONDS_BETWEEN_CHECKS = 0.5
_SECONDS_BETWEEN_OFFERS = 0.01
_BYTES_WORTH_A_FRAME = 2**15  # Dask sends a frame uncopied, but takes longer to describe it.

Message = NDArray[np.uint8]

_open_transports: dict[tuple[str, int], Transport] = {}


def accept_messages() -> None:
    """Let this worker receive. That must come before any other sends."""
    get_worker().handlers[_HANDLER] = _deliver


def _deliver(fit: str, rank: int, sender: int, number: int, message: bytes) -> bool:
    if (transport := _open_transports.get((fit, rank))) is None:
        return False
    transport.receive(sender, number, message)
    return True


class Transport:
    """One task's end of the exchanges. It is made, used and closed on that task's thread."""

    def __init__(self, fit: str, rank: int, workers: list[str]) -> None:
        self._fit, self._rank, self._workers = fit, rank, workers
        self._worker = get_worker()
        self._task = self._worker.state.tasks[self._worker.get_current_task()]
        self._arrival = threading.Condition()
        self._inboxes: dict[int, dict[int, bytes]] = {}
        self._failure: BaseException | None = None
        self._sending: set[asyncio.Task[None]] = set()
        self._rounds = self._bytes_sent = 0
        _open_transports[fit, rank] = self

    def close(self) -> None:
        """Stop receiving, and note the traffic among Dask's events."""
        del _open_transports[self._fit, self._rank]
        traffic = {"rank": self._rank, "rounds": self._rounds, "bytes_sent": self._bytes_sent}
        self._worker.log_event("tabbyboost", traffic)

    def check(self) -> None:
        """Raise if the fit cannot go on, or nobody waits for it."""
        if self._failure is not None:
            raise self._failure
        if self._task.state == "cancelled" or self._worker.status in (
            Status.closing,
            Status.closed,
        ):
            raise CancelledError

    def receive(self, sender: int, number: int, message: bytes) -> None:
        """Take in another worker's message of a round. This runs on the worker's event loop."""
        with self._arrival:
            inbox = self._inboxes.setdefault(number, {})
            inbox[sender] = message
            if len(inbox) == len(self._workers) - 1:
                self._arrival.notify()

    def swap(self, messages: list[Message]) -> list[Message]:
        """Send each worker its message, and return each one's."""
        self._rounds += 1
        self._bytes_sent += sum(map(len, messages))
        self._worker.loop.add_callback(self._send_all, self._rounds, messages)
        with self._arrival:
            inbox = self._inboxes.setdefault(self._rounds, {})
            while len(inbox) < len(messages) - 1:
                self.check()
                self._arrival.wait(_SECONDS_BETWEEN_CHECKS)
            del self._inboxes[self._rounds]
        return [np.frombuffer(inbox.get(worker, b""), np.uint8) for worker in range(len(messages))]

    def _send_all(self, number: int, messages: list[Message]) -> None:
        for worker, message in enumerate(messages):
            if worker != self._rank:
                is_large = len(message) >= _BYTES_WORTH_A_FRAME
                packed = to_serialize(message.data) if is_large else message.tobytes()
                task = asyncio.create_task(self._send(worker, number=number, message=packed))
                self._sending.add(task)
                task.add_done_callback(self._sending.discard)

    async def _send(self, worker: int, **fields: Any) -> None:
        deliver = getattr(self._worker.rpc(self._workers[worker]), _HANDLER)
        try:
            # The other worker refuses until its task has started.
            while not await deliver(fit=self._fit, rank=worker, sender=self._rank, **fields):
                if (self._fit, self._rank) not in _open_transports:
                    return
                await asyncio.sleep(_SECONDS_BETWEEN_OFFERS)
        except OSError:
            self._failure = lost_worker(self._workers[worker], "cannot be reached")
        except Exception as error:
            self._failure = error
