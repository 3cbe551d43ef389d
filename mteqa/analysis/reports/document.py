"""One HTML file with its style, scripts, data and pictures inside it."""

from __future__ import annotations

import base64
import hashlib
import html
import io
import json
from importlib.resources import files
from string import Template
from typing import Any

from PIL import Image

from mteqa.analysis.reports.glossary import EPISODE_TERMS


def document(title: str, data: dict[str, Any], scripts: list[str]) -> str:
    """The scripts put users' text into the page only as text, and no other script may run."""
    script = "\n".join(_part(f"{name}.js") for name in ("elements", "walk", *scripts))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(_part("page.html")).substitute(
        title=html.escape(title.encode(errors="replace").decode()),
        style=_part("page.css"),
        data=as_json(data | {"episode_terms": EPISODE_TERMS}),
        script=script,
        digest=digest,
    )


def as_json(data: Any) -> str:
    """Without a "<", so that nothing in it can end its element."""
    return json.dumps(data, separators=(",", ":"), default=repr).replace("<", "\\u003c")


def framed(page: str) -> str:
    """For a notebook, whose own styles and scripts it must not meet."""
    look = "width:100%;height:900px;border:1px solid #ccc;resize:vertical"
    return f'<iframe sandbox="allow-scripts" style="{look}" srcdoc="{html.escape(page)}"></iframe>'


def inline(picture: Image.Image, quality: int | None) -> str:
    """Without a quality, nothing is lost."""
    stream = io.BytesIO()
    picture.save(stream, "WEBP", quality=quality or 80, lossless=quality is None)
    return f"data:image/webp;base64,{base64.b64encode(stream.getvalue()).decode()}"


def _part(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")
