"""A Ray cluster, in place of one machine's processes."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import cloudpickle
from attrs import frozen

from mteqa.errors import InputError, RunError, lacking
from mteqa.evaluation.workers.parcel import pack, perform, receive
from mteqa.evaluation.workers.pool import Died, Task, Work


@frozen(slots=False)
class Cluster:
    """Every node needs this version of mteqa, and the same files at the same paths."""

    address: str

    @cached_property
    def _ray(self) -> Any:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise lacking("ray", "ray") from None
        if not ray.is_initialized():
            _require_listener(self.address)
            try:
                ray.init(self.address, logging_level="error")
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise InputError(f"There is no Ray cluster at {self.address}: {error}") from None
        return ray

    @property
    def size(self) -> int:
        return max(1, int(self._ray.cluster_resources().get("CPU", 1)))

    def stream(self, work: Work, tasks: deque[Task]) -> Iterator[tuple[Task, Any]]:
        ray, at_once = self._ray, 2 * self.size
        parcel, warned = ray.put(pack(work)), set[str]()
        # Ray's own retries would run a whole task again, though some of its results are in.
        remote = ray.remote(num_cpus=1, max_retries=0, scheduling_strategy="SPREAD")(perform)
        running: dict[Any, Task] = {}
        try:
            while tasks or running:
                while tasks and len(running) < at_once:
                    task = tasks.popleft()
                    running[remote.remote(parcel, cloudpickle.dumps(task))] = task
                [messages], _ = ray.wait(list(running), num_returns=1)
                try:
                    message = ray.get(next(messages))
                except StopIteration:
                    del running[messages]
                except _deaths(ray) as error:
                    yield running.pop(messages), Died(f"was lost: {_cause(error)}", killed=True)
                except ray.exceptions.RayError as error:
                    fix = "The same command goes on from here."
                    raise RunError(f"The cluster failed: {_cause(error)}. {fix}") from None
                else:
                    yield from ((running[messages], result) for result in receive(message, warned))
        finally:
            for messages in running:
                ray.cancel(messages)

    def __getstate__(self) -> dict[str, str]:
        return {"address": self.address}


def _require_listener(address: str) -> None:
    """Ray itself would go on trying for many minutes, or start a cluster of its own."""
    import socket

    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address == "auto":
        return
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError(f'A Ray address is HOST:PORT or auto, and not "{address}".')
    try:
        socket.create_connection((host, int(port)), timeout=10).close()
    except OSError as error:
        fix = "Start one with: ray start --head"
        raise InputError(f"There is no Ray cluster at {address}: {error}. {fix}") from None


def _deaths(ray: Any) -> tuple[type[Exception], ...]:
    """The errors by which Ray says that a worker, or its whole node, is gone."""
    errors = ray.exceptions
    return (
        errors.WorkerCrashedError,
        errors.NodeDiedError,
        errors.LocalRayletDiedError,
        errors.OutOfMemoryError,
        errors.ObjectLostError,
    )


def _cause(error: Exception) -> str:
    return str(error).strip().splitlines()[-1].rstrip(".")
