"""Running a generator ahead of its consumer, so that decoding goes on beside inference."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def prefetched(items: Iterator[Item], ahead: int) -> Iterator[Iterator[Item]]:
    """The same items, of which a thread keeps up to `ahead` ready. Its errors are raised in the consumer."""
    ready: SimpleQueue[Item | BaseException] = SimpleQueue()
    room, stopped = threading.Semaphore(ahead), threading.Event()

    def produce() -> None:
        try:
            while room.acquire() and not stopped.is_set():
                ready.put(next(items))
        except BaseException as error:
            ready.put(error)

    def consume() -> Iterator[Item]:
        while not isinstance(item := ready.get(), BaseException):
            room.release()
            yield item
        if not isinstance(item, StopIteration):
            raise item

    thread = threading.Thread(target=produce)
    thread.start()
    try:
        yield consume()
    finally:
        stopped.set()
        room.release()
        thread.join()
