"""Worker processes on this machine.

Each is a fresh interpreter, on every system. A fork would be quicker to start, but macOS and
Windows have none that is safe, and CUDA does not survive one. Unlike `multiprocessing`'s spawning,
this does not import the caller's script again, so that needs no `__main__` guard.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

import cloudpickle

from mteqa.evaluation.workers.parcel import Parcel, Unsendable, pack, perform, receive
from mteqa.evaluation.workers.pool import Died, Task, ThisProcess, Work

# Ctrl-C reaches every process in a terminal, and it is for the parent to decide when to stop.
_START = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from {__name__} import serve
serve()
"""
_TASK_DONE, _PIPE_CLOSED = "task done", "pipe closed"

Inbox = SimpleQueue[tuple[Any, Any]]
"""Each message that has come down a pipe, with its sender."""


class Processes:
    """A pool whose workers start when they are first needed, and last until `close`."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: list[_Worker] = []
        self._inbox: Inbox = SimpleQueue()

    def stream(self, work: Work, tasks: deque[Task]) -> Iterator[tuple[Task, Any]]:
        running: dict[_Worker, Task] = {}
        try:
            yield from self._stream(pack(work), tasks, running)
        except Unsendable as error:
            self.close()
            warnings.warn(f"{error} For now, all the work is done in one process.", stacklevel=2)
            tasks.extendleft(reversed(running.values()))
            yield from ThisProcess().stream(work, tasks)
        finally:
            if running:
                self.close()

    def close(self) -> None:
        for worker in self._workers:
            worker.process.kill()
        while self._workers:
            self._workers.pop().wait()

    def _stream(
        self, parcel: Parcel, tasks: deque[Task], running: dict[_Worker, Task]
    ) -> Iterator[tuple[Task, Any]]:
        warned: set[str] = set()
        while tasks or running:
            while len(self._workers) < min(self.size, len(running) + len(tasks)):
                self._workers.append(_Worker(self._inbox))
            for worker in self._workers:
                if tasks and worker not in running:
                    running[worker] = tasks.popleft()
                    worker.send(parcel, running[worker])
            worker, message = self._next_message()
            if worker not in self._workers:
                continue
            if message == _TASK_DONE:
                del running[worker]
            elif message == _PIPE_CLOSED:
                self._workers.remove(worker)
                death = _death(worker.wait())
                if worker in running:
                    yield running.pop(worker), death
            else:
                yield from ((running[worker], result) for result in receive(message, warned))

    def _next_message(self) -> tuple[_Worker, Any]:
        while True:
            # A pipe stays open after its worker's death if a module has forked children.
            dead = [worker for worker in self._workers if worker.process.poll() is not None]
            with suppress(Empty):
                return self._inbox.get(timeout=0.2)
            if dead:
                return dead[0], _PIPE_CLOSED


class _Worker:
    """The parent's end of one worker. Its standard input and output carry the messages."""

    def __init__(self, inbox: Inbox) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        self._parcel: Parcel | None = None
        listening = (self.process.stdout, inbox, self)
        threading.Thread(target=_listen, args=listening, daemon=True).start()

    def send(self, parcel: Parcel, task: Any) -> None:
        """A parcel is large, so it goes only with the first of its tasks."""
        assert self.process.stdin is not None
        news, self._parcel = None if parcel is self._parcel else parcel, parcel
        with suppress(OSError):  # It has died, as its listener is about to say.
            _write(self.process.stdin, (news, cloudpickle.dumps(task)))

    def wait(self) -> int:
        assert self.process.stdin is not None
        with suppress(OSError):
            self.process.stdin.close()
        return self.process.wait()


def serve() -> None:
    """The life of a worker. It does the tasks that it is sent, until its parent is gone."""
    gc.set_threshold(100_000)  # As in the command line, where it saves a tenth of the time.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a module reads or prints must stay out of those pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: Inbox = SimpleQueue()

    def listen_until_orphaned() -> None:
        _listen(requests, inbox, None)
        os._exit(1)

    threading.Thread(target=listen_until_orphaned, daemon=True).start()
    with suppress(BrokenPipeError):
        while (request := inbox.get()[1]) != _PIPE_CLOSED:
            news, task = request
            if news is not None:
                parcel = news
            for message in perform(parcel, task):
                _write(replies, message)
            _write(replies, _TASK_DONE)
    os._exit(1)


def _write(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes], inbox: Inbox, sender: Any) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put((sender, pickle.load(pipe)))
    inbox.put((sender, _PIPE_CLOSED))


def _death(status: int) -> Died:
    """A negative exit status is the number of a signal."""
    if status >= 0:
        return Died(f"exited with status {status}")
    names = {each.value: each.name for each in signal.Signals}
    name = names.get(-status, f"signal {-status}")
    if name == "SIGKILL":
        return Died("was ended by SIGKILL, perhaps for want of memory", killed=True)
    return Died(f"was ended by {name}", killed=name == "SIGTERM")
