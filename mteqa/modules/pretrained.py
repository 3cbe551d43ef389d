"""Models from the Hugging Face Hub, or from a folder, through `transformers`."""

from __future__ import annotations

import os
from typing import Any

from mteqa.errors import BindingError, lacking


def load_pretrained(kind: str, name: str, device: str) -> tuple[Any, Any]:
    """A model of one of transformers' Auto classes, and its processor. No pickle is read."""
    try:
        import transformers
    except ImportError:
        raise lacking("transformers", "pretrained") from None
    from mteqa.modules.devices import device_named

    place, where = device_named(device), os.path.expanduser(str(name))
    if where.startswith((".", "/")) and not os.path.isdir(where):
        raise BindingError(f"The model {name} cannot be loaded: there is no such folder.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = getattr(transformers, kind).from_pretrained(where, use_safetensors=True)
        processor = transformers.AutoProcessor.from_pretrained(where)
    except (OSError, ValueError, ImportError) as error:
        cause = " ".join(str(error).split())
        raise BindingError(f"The model {name} cannot be loaded: {cause:.300}") from None
    return model.to(place).eval(), processor
