"""Putting one question to a served model, and getting an answer of the right form."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from attrs import evolve
from PIL import Image

from mteqa.errors import ModuleError
from mteqa.executor.exchanges import Exchange
from mteqa.executor.values import Unknown
from mteqa.modules.served.chances import chances_of
from mteqa.modules.served.client import Client
from mteqa.modules.served.forms import Form, answer_in, cannot_tell
from mteqa.modules.served.pictures import at_most, data_url, thumbnail_url
from mteqa.modules.served.server import Completion, Request
from mteqa.modules.served.settings import Settings
from mteqa.modules.served.templates import Templates

Message = dict[str, Any]
_ALTERNATIVES, _PER_MILLION = 10, 1e-6


class Answer(NamedTuple):
    value: Any
    chances: dict[str, float] | None
    """Of each option, if the form has options and the server gives log probabilities."""

    @property
    def confidence(self) -> float:
        return min(1.0, self.chances[self.value]) if self.chances else 1.0


class Model:
    """`asker` is the call, the question or the case: whatever keeps a log of the exchanges."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.templates = settings, Templates(settings.prompts)
        self._run = f"requests of {uuid.uuid4()}"

    def __getstate__(self) -> dict[str, Any]:
        """A worker makes its own client, and reads the key from its own environment."""
        return {key: value for key, value in vars(self).items() if key != "_client"}

    @cached_property
    def _client(self) -> Client:
        return Client(self.settings, self._run)

    async def ask(
        self,
        asker: Any,
        template: str,
        form: Form,
        pictures: Sequence[Image.Image] = (),
        **values: object,
    ) -> Answer | Unknown:
        """A reply that cannot be read is sent back with the reason, and then is unknown."""
        prompt = self.templates.filled(template, format=form.wanted, **values)
        pictures, messages = at_most(pictures, self.settings.pictures), list[Message]()
        for _ in range(1 + self.settings.retries):
            messages.append(said_by_user(prompt, pictures))
            completion, exchange = await self.complete(asker, messages, form, pictures)
            answer, pictures = answer_in(completion.text), []
            try:
                value = (
                    Unknown("the model cannot tell") if cannot_tell(answer) else form.read(answer)
                )
            except ModuleError as error:
                reason = f"{error}, and was cut off" if completion.is_cut_off else str(error)
                asker.log(evolve(exchange, rejected=reason))
                prompt = self.templates.filled("retry", reason=error, format=form.wanted)
                messages.append({"role": "assistant", "content": completion.text})
                continue
            asker.log(exchange)
            if isinstance(value, Unknown):
                return value
            options = getattr(form, "options", None)
            return Answer(value, options and chances_of(completion.tokens, options, value))
        return Unknown(f"the model's reply, {completion.text!r:.80}, cannot be used: {reason}")

    async def complete(
        self,
        asker: Any,
        messages: Sequence[Message],
        form: Form | None = None,
        pictures: Sequence[Image.Image] = (),
    ) -> tuple[Completion, Exchange]:
        settings, content = self.settings, messages[-1]["content"]
        completion, cached, retries = await self._client.complete(
            self._request(asker, messages, form)
        )
        price = settings.input_price * completion.input_tokens
        price += settings.output_price * completion.output_tokens
        return completion, Exchange(
            prompt=content if isinstance(content, str) else content[-1]["text"],
            reply=completion.text,
            pictures=[thumbnail_url(picture) for picture in pictures],
            cached=cached,
            retries=retries,
            input_tokens=completion.input_tokens,
            output_tokens=completion.output_tokens,
            cost=price * _PER_MILLION,
        )

    def _request(self, asker: Any, messages: Sequence[Message], form: Form | None) -> Request:
        settings = self.settings
        request: Request = {
            "model": settings.model,
            "messages": list(messages),
            "temperature": float(settings.temperature),
            "max_tokens": settings.max_tokens * getattr(form, "length", 1),
        }
        if settings.temperature and hasattr(asker, "rng"):
            # Each call then has a sample of its own, and the same one in a rerun.
            request["seed"] = asker.rng.getrandbits(31)
        if settings.logprobs and hasattr(form, "options"):
            request |= {"logprobs": True, "top_logprobs": _ALTERNATIVES}
        if settings.structured and form and form.schema:
            schema = object_schema({"answer": form.schema})
            named = {"name": "reply", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        return request


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """As strict servers want one: every property is required, and there are no others."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def said_by_user(text: str, pictures: Sequence[Image.Image] = ()) -> Message:
    text = text.encode(errors="replace").decode()
    shown = [{"type": "image_url", "image_url": {"url": data_url(picture)}} for picture in pictures]
    return {"role": "user", "content": [*shown, {"type": "text", "text": text}] if shown else text}
