"""Getting a model's replies: from the cache, or else from the server, within the user's limits."""

from __future__ import annotations

import asyncio
import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import diskcache

from mteqa.errors import CapReached, ServerRefused
from mteqa.files.paths import cache_folder
from mteqa.modules.served.server import Completion, Request, Server
from mteqa.modules.served.settings import Settings

_A_WEEK = 7 * 24 * 3600


class Received(NamedTuple):
    completion: Completion
    cached: bool
    retries: int = 0


class Client:
    def __init__(self, settings: Settings, run: str) -> None:
        """`run` names the count of requests that all of a run's workers share."""
        self._settings, self._run, self._server = settings, run, Server(settings)
        self._places = asyncio.Semaphore(settings.concurrency)
        self._under_way: dict[str, asyncio.Lock] = {}
        self._folder = cache_folder() / "replies"

    async def complete(self, request: Request) -> Received:
        described = json.dumps([self._settings.url, request], sort_keys=True)
        key = hashlib.sha256(described.encode()).hexdigest()
        # Of two episodes that ask the same at once, the second waits for the first one's reply.
        async with self._under_way.setdefault(key, asyncio.Lock()):
            try:
                return self._cached(key) or await self._fetch(key, request)
            finally:
                self._under_way.pop(key, None)

    def _cached(self, key: str) -> Received | None:
        with self._cache() as cache:
            stored = cache.get(key, retry=True)
        return None if stored is None else Received(Completion(*json.loads(stored)), cached=True)

    async def _fetch(self, key: str, request: Request) -> Received:
        async with self._places:
            self._count_request()
            completion, retries = await self._server.complete(request)
        with self._cache() as cache:
            # If another worker was first, its reply stands, so that a rerun gives the same.
            cache.add(key, json.dumps(completion), retry=True)
            stored = cache.get(key, retry=True)
        return Received(Completion(*json.loads(stored)), cached=False, retries=retries)

    def _count_request(self) -> None:
        with self._cache() as cache:
            cache.add(self._run, 0, expire=_A_WEEK, retry=True)
            count = cache.incr(self._run, retry=True)
        if count > (cap := self._settings.max_requests):
            fix = "Its replies are cached, so the same command goes on from here."
            raise CapReached(f"The run has reached its max_requests of {cap:,}. {fix}")

    @cached_property
    def _opened(self) -> diskcache.Cache:
        return diskcache.Cache(self._folder, eviction_policy="none")

    @contextmanager
    def _cache(self) -> Iterator[diskcache.Cache]:
        try:
            yield self._opened
        except (OSError, sqlite3.Error) as error:
            fix = "Delete that folder if it is damaged, or set MTEQA_CACHE to another."
            raise ServerRefused(
                f"Replies cannot be kept in {self._folder}: {error}. {fix}"
            ) from None
