"""A Ray cluster, in place of one machine's processes."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from attrs import frozen

from mteqa.errors import InputError, MteqaError, RunError, lacking
from mteqa.executor.scripts import imported_files, script
from mteqa.version import __version__

_RETRIES = 3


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

    def spread(self, work: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """`map(work, items)`. Ray runs an item again if its worker, or its node, dies."""
        ray, ahead, pending = self._ray, 4 * self.size, deque[Any]()
        try:
            packed = ray.cloudpickle.dumps(work)
        except Exception as error:
            fix = "Name it as FILE.py:NAME, and make what cannot be sent when it is first called."
            raise InputError(f"A module cannot be sent to the cluster: {error}. {fix}") from None
        parcel = ray.put((__version__, os.getcwd(), imported_files(), packed))
        task = ray.remote(num_cpus=1, max_retries=_RETRIES, scheduling_strategy="SPREAD")(_do)
        try:
            for item in items:
                pending.append(task.remote(parcel, item))
                if len(pending) > ahead:
                    yield _result(ray, pending.popleft())
            while pending:
                yield _result(ray, pending.popleft())
        finally:
            for each in pending:
                ray.cancel(each)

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


def _result(ray: Any, promise: Any) -> Any:
    try:
        result = ray.get(promise)
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise RunError(f"The cluster failed: {cause} The same command goes on from here.") from None
    if isinstance(result, MteqaError):
        raise result
    return result


_unpacked: dict[bytes, Callable[[Any], Any]] = {}
"""In a worker: the last work, so that its networks are not loaded again for each house."""


def _do(parcel: tuple[str, str, list[Any], bytes], item: Any) -> Any:
    from ray import cloudpickle

    version, folder, files, packed = parcel
    try:
        if version != __version__:
            raise RunError(f"A node has mteqa {__version__}, and this machine has {version}.")
        if packed not in _unpacked:
            os.environ["MTEQA_THREADS"] = "1"
            with suppress(OSError):
                os.chdir(folder)
            for each in files:
                script(each)
            _unpacked.clear()
            _unpacked[packed] = cloudpickle.loads(packed)
            if torch := sys.modules.get("torch"):
                torch.set_num_threads(1)
        return _unpacked[packed](item)
    except MteqaError as error:
        # By its message, since not every error's arguments survive the journey.
        return (InputError if isinstance(error, InputError) else RunError)(str(error))
