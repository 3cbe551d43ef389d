"""Requests to an OpenAI-compatible server, and what is done when one fails."""

from __future__ import annotations

import asyncio
import os
import random
from typing import Any, NamedTuple

import openai

from mteqa.errors import Interrupted, ModuleError, ServerDown, ServerRefused
from mteqa.modules.served.settings import Settings

Request = dict[str, Any]

_FIRST_WAIT, _LONGEST_WAIT, _LONGEST_ASKED = 0.25, 20.0, 120.0
"""Seconds. Each wait is twice the last, unless the server asks for another."""
_DOWN_AFTER = 3
"""Calls in a row that have used up their attempts."""
_OPTIONAL = {
    "response_format": ("response_format", "json_schema", "structured", "grammar"),
    "logprobs": ("logprob",),
    "max_tokens": ("max_completion_tokens",),
    "temperature": ("temperature",),
    "seed": ("seed",),
}
"""What a server may refuse without ending the run, with the words by which it says so."""
_NO_KEY = "none"
"""The client insists on a key, though a local server wants none."""


class Completion(NamedTuple):
    text: str
    tokens: list[Any]
    """For each token of the text: itself, and [token, log probability] for each alternative."""
    input_tokens: int
    output_tokens: int
    is_cut_off: bool


class Server:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._key = settings, os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ServerRefused("OPENAI_API_KEY holds a character that no key has.")
        self._client = openai.AsyncOpenAI(
            base_url=settings.url,
            api_key=self._key or _NO_KEY,
            timeout=settings.timeout,
            max_retries=0,
        )
        self._refused: set[str] = set()
        self._is_there = self._has_answered = False
        self._given_up = 0
        self.halt: Exception | None = None
        """Once there is a reason to stop the run, no further request is sent."""

    async def complete(self, request: Request) -> tuple[Completion, int]:
        """With the number of requests that failed first."""
        sent = failures = 0
        while self.halt is None:
            body, sent = self._accepted(request), sent + 1
            try:
                completion = self._read(await self._client.chat.completions.create(**body))
            except (openai.APIError, _Garbled, ValueError) as error:
                if self._can_do_without(body, error):
                    continue
                self._require_passing(error)
                if (failures := failures + 1) == self._settings.attempts:
                    raise self._giving_up(error) from None
                await asyncio.sleep(_wait(failures, error))
            else:
                self._is_there, self._has_answered, self._given_up = True, True, 0
                return completion, sent - 1
        raise self.halt

    def _accepted(self, request: Request) -> Request:
        body = {key: value for key, value in request.items() if key not in self._refused}
        if "logprobs" in self._refused:
            body.pop("top_logprobs", None)
        if "max_tokens" in self._refused:
            body["max_completion_tokens"] = request["max_tokens"]
        return body

    def _can_do_without(self, body: Request, error: Exception) -> bool:
        """Whether the server refused something optional, which is then left out from now on."""
        status, said = getattr(error, "status_code", 0), str(error).lower()
        if status not in (400, 422, 500, 501):
            return False
        sent = [key for key in _OPTIONAL if key in body]
        blamed = [key for key in sent if any(word in said for word in _OPTIONAL[key])]
        if not (blamed or self._has_answered or status == 500):
            blamed = [key for key in sent if key in ("response_format", "logprobs")][:1]
        self._refused.update(blamed)
        return bool(blamed)

    def _require_passing(self, error: Exception) -> None:
        """Raises, unless the fault may pass by itself."""
        status, url, model = getattr(error, "status_code", None), *self._names
        is_unreachable = type(error) is openai.APIConnectionError and _never_connected(error)
        self._is_there |= not (is_unreachable or isinstance(error, _Garbled | ValueError))
        if not self._is_there:
            lead = "Nothing answers at" if is_unreachable else "No chat completion comes from"
            fix = "Is the server running, and does its address end in /v1?"
            self._stop(f"{lead} {url}: {self._said(error)}\n{fix}")
        if status in (401, 403):
            whose = "the key in OPENAI_API_KEY" if self._key else "to work without OPENAI_API_KEY"
            self._stop(f"{url} refuses {whose}: {self._said(error)}")
        if status in (404, 405):
            fix = "Check the model's name, and that the address ends in /v1."
            self._stop(f'{url} has no model "{model}": {self._said(error)}\n{fix}')
        if status == 402 or getattr(error, "code", None) == "insufficient_quota":
            self._stop(f"{url} wants paying: {self._said(error)}")
        if status is not None and status < 500 and status not in (408, 409, 429):
            if not self._has_answered:
                self._stop(f'{url} refuses a request for "{model}": {self._said(error)}')
            raise ModuleError(f"the server refused the request: {self._said(error)}") from None

    @property
    def _names(self) -> tuple[str, str]:
        return self._settings.url, self._settings.model

    def _stop(self, cause: str) -> None:
        self.halt = ServerRefused(cause)
        raise self.halt from None

    def _giving_up(self, error: Exception) -> Exception:
        self._given_up += 1
        cause = f"{self._settings.url} failed {self._settings.attempts} times: {self._said(error)}"
        if self._given_up < _DOWN_AFTER:
            return Interrupted(cause)
        self.halt = ServerDown(f"{cause}\nRun the same command again once it is back.")
        return self.halt

    def _said(self, error: Exception) -> str:
        body = getattr(error, "body", None)
        said = body.get("message") or body.get("detail") if isinstance(body, dict) else None
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else None
        return " ".join(self._without_key(str(said or str(cause or "") or error)).split())[:300]

    def _without_key(self, text: str) -> str:
        """A server may quote the key, whole or with its middle starred out."""
        if len(self._key) < 8:  # A placeholder, such as EMPTY, which may also be a word.
            return text
        words = text.replace(self._key, "[key]").split(" ")
        is_starred = (self._key[:3] in word and "***" in word for word in words)
        return " ".join("[key]" if hide else w for w, hide in zip(words, is_starred, strict=True))

    def _read(self, response: Any) -> Completion:
        try:
            choice, usage = response.choices[0], response.usage
            content = choice.message.content or ""
            listed = getattr(choice.logprobs, "content", None) or ()
            tokens = [
                [each.token, [[other.token, other.logprob] for other in each.top_logprobs or ()]]
                for each in listed
            ]
            text = self._without_key(content).encode(errors="replace").decode()
            return Completion(
                text=text,
                tokens=tokens if text == content else [],
                input_tokens=int(getattr(usage, "prompt_tokens", None) or 0),
                output_tokens=int(getattr(usage, "completion_tokens", None) or 0),
                is_cut_off=choice.finish_reason == "length",
            )
        except (AttributeError, LookupError, TypeError):
            raise _Garbled("its reply is not in OpenAI's form") from None


class _Garbled(Exception):
    """The server replied with something other than a chat completion."""


def _never_connected(error: Exception) -> bool:
    """A connection that was made and then dropped shows that something is there."""
    return "Connect" in type(error.__cause__).__name__


def _wait(failures: int, error: Exception) -> float:
    headers = getattr(getattr(error, "response", None), "headers", {})
    try:
        asked = min(max(0.0, float(headers.get("retry-after", 0))), _LONGEST_ASKED)
    except ValueError:
        asked = 0.0
    # At random, so that calls which failed together do not come back together.
    return max(
        asked, min(_FIRST_WAIT * 2.0 ** (failures - 1), _LONGEST_WAIT) * random.uniform(0.5, 1)
    )
