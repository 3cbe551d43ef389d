"""Running `async` modules, so that the calls of different episodes overlap.

The event loop runs only while the scheduler hands over to it. So a module's code never runs at the
same moment as a simulator's, and neither needs a lock.
"""

from __future__ import annotations

import asyncio
import atexit
import os
import threading
from collections.abc import Awaitable, Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from mteqa.errors import FAULTS
from mteqa.executor.replies import one_reply_each
from mteqa.executor.scheduler import Fault, Later

T = TypeVar("T")
_A_MOMENT = 0.001


class _Local(threading.local):
    pid = 0
    loop: asyncio.AbstractEventLoop
    owned: WeakKeyDictionary[Any, Any]


_local = _Local()


def _loop() -> asyncio.AbstractEventLoop:
    """One for each thread of each process, kept so that a client's connections stay open."""
    if _local.pid != os.getpid():
        _local.pid, _local.loop = os.getpid(), asyncio.new_event_loop()
        _local.owned = WeakKeyDictionary()
        atexit.register(_local.loop.close)
    return _local.loop


def start(work: Awaitable[Any], module: object, limit: int) -> Later:
    """No more than `limit` of one module's calls are under way at once."""
    loop = _loop()
    if module not in _local.owned:
        _local.owned[module] = asyncio.Semaphore(limit)
    places = _local.owned[module]

    async def limited() -> Any:
        try:
            async with places:
                return await work
        except FAULTS as error:
            return Fault(error)
        finally:
            getattr(work, "close", lambda: None)()  # It may have been cancelled before it began.

    return Later(loop.create_task(limited()))


def start_batch(
    work: Awaitable[Any], asked: Sequence[Any], module: object, limit: int
) -> list[Later]:
    async def checked() -> list[Any]:
        return one_reply_each(await work, asked, "calls")

    whole = start(checked(), module, limit).task

    async def reply(number: int) -> Any:
        replies = await whole
        return replies if isinstance(replies, Fault) else replies[number]

    return [Later(_loop().create_task(reply(number))) for number in range(len(asked))]


def finished(tasks: Collection[Any], wait: bool) -> list[Any]:
    """Those that are done, after a moment; or if it is to `wait`, as soon as there are any."""
    timeout = None if wait else _A_MOMENT
    _run(lambda: asyncio.wait(tasks, timeout=timeout, return_when=asyncio.FIRST_COMPLETED))
    return [task for task in tasks if task.done()]


def wind_up(tasks: Collection[Any], cancel: bool) -> None:
    for task in tasks if cancel else ():
        task.cancel()
    _run(lambda: asyncio.wait(tasks))


def _run(work: Callable[[], Awaitable[T]]) -> T:
    loop = _loop()
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return loop.run_until_complete(work())
    # A notebook's own loop holds this thread, so another runs ours while this one waits.
    with ThreadPoolExecutor(1) as helper:
        return helper.submit(loop.run_until_complete, work()).result()
