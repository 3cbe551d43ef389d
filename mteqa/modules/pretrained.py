"""Models from the Hugging Face Hub, or from a folder, through `transformers`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from mteqa.errors import BindingError, InputError, lacking


def load_pretrained(kind: str, name: str, device: str) -> tuple[Any, Any]:
    """A model of one of transformers' Auto classes, and its processor. No pickle is read."""
    with _loading(name) as (transformers, where):
        from mteqa.modules.devices import device_named

        place = device_named(device)
        # Most processors are many times slower in 16 bits.
        precision = "float32" if place.type == "cpu" else "auto"
        loader = getattr(transformers, kind)
        model = loader.from_pretrained(where, use_safetensors=True, dtype=precision)
        return model.to(place).eval(), transformers.AutoProcessor.from_pretrained(where)


@cache
def load_sentence_model(name: str) -> Any:
    with _loading(name) as (_, where):
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise lacking("sentence-transformers", "metrics") from None
        return SentenceTransformer(where, device="cpu", model_kwargs={"use_safetensors": True})


@contextmanager
def _loading(name: str) -> Iterator[tuple[Any, str]]:
    try:
        import transformers
    except ImportError:
        raise lacking("transformers", "pretrained") from None
    where = os.path.expanduser(str(name))
    if where.startswith((".", "/")) and not os.path.isdir(where):
        raise BindingError(f"The model {name} cannot be loaded: there is no such folder.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers, where
    except InputError:
        raise
    except (OSError, ValueError, ImportError) as error:
        raise BindingError(
            f"The model {name} cannot be loaded: {' '.join(str(error).split()):.300}\n"
            f"Check its name. To get it for a machine that is offline, run "
            f"hf download {name} --local-dir DIR elsewhere, and name that folder."
        ) from None
