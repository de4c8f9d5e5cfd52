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


def _deliver(fit: str, rank: int, number: int, message: bytes) -> bool:
    if (transport := _open_transports.get((fit, rank))) is None:
        return False
    transport.receive(number, message)
    return True


class Transport:
    """One task's end of the exchanges. It is made, used and closed on that task's thread."""

    def __init__(self, fit: str, rank: int, workers: list[str]) -> None:
        self._fit, self._rank, self._workers = fit, rank, workers
        self._worker = get_worker()
        self._task = self._worker.state.tasks[self._worker.get_current_task()]
        self._arrival = threading.Condition()
        self._inbox: dict[int, bytes] = {}
        self._failure: BaseException | None = None
        self._sending: set[asyncio.Task[None]] = set()
        self._messages = self._bytes_sent = 0
        _open_transports[fit, rank] = self

    def close(self) -> None:
        """Stop receiving, and note the traffic among Dask's events."""
        del _open_transports[self._fit, self._rank]
        traffic = {"rank": self._rank, "messages": self._messages, "bytes_sent": self._bytes_sent}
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

    def receive(self, number: int, message: bytes) -> None:
        """Take in a message from another worker. This runs on the worker's event loop."""
        with self._arrival:
            self._inbox[number] = message
            self._arrival.notify()

    def swap(self, parcels: list[Message]) -> list[Message]:
        """Send each worker its parcel, and return each one's.

        A message costs far more than its bytes, so parcels travel together, in one hop for each
        bit of the distance to their worker (Bruck et al., 1997).
        """
        rank, size = self._rank, len(parcels)
        by_distance = parcels[rank:] + parcels[:rank]
        for hop in (1 << bit for bit in range((size - 1).bit_length())):
            moving = [distance for distance in range(size) if distance & hop]
            own = [by_distance[distance] for distance in moving]
            ends = np.cumsum([len(parcel) for parcel in own], dtype=np.int64)
            arrived = self._pass_on((rank + hop) % size, np.concatenate([ends.view("u1"), *own]))
            their_ends, content = np.split(arrived, [ends.nbytes])
            theirs = np.split(content, their_ends.view(np.int64)[:-1])
            for distance, parcel in zip(moving, theirs, strict=True):
                by_distance[distance] = parcel
        return [by_distance[(rank - worker) % size] for worker in range(size)]

    def _pass_on(self, worker: int, message: Message) -> Message:
        """Send a message, and wait for the one that another worker sends here at this step."""
        self._messages += 1
        self._bytes_sent += len(message)
        self._worker.loop.add_callback(self._start_sending, worker, self._messages, message)
        with self._arrival:
            while self._messages not in self._inbox:
                self.check()
                self._arrival.wait(_SECONDS_BETWEEN_CHECKS)
            return np.frombuffer(self._inbox.pop(self._messages), np.uint8)

    def _start_sending(self, worker: int, number: int, message: Message) -> None:
        is_large = len(message) >= _BYTES_WORTH_A_FRAME
        packed = to_serialize(message.data) if is_large else message.tobytes()
        task = asyncio.create_task(self._send(worker, number=number, message=packed))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    async def _send(self, worker: int, **fields: Any) -> None:
        deliver = getattr(self._worker.rpc(self._workers[worker]), _HANDLER)
        try:
            # The other worker refuses until its task has started.
            while not await deliver(fit=self._fit, rank=worker, **fields):
                if (self._fit, self._rank) not in _open_transports:
                    return
                await asyncio.sleep(_SECONDS_BETWEEN_OFFERS)
        except OSError:
            self._failure = lost_worker(self._workers[worker], "cannot be reached")
        except Exception as error:
            self._failure = error
