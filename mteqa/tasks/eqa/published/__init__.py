"""Other people's benchmarks, read from their own files and scored by their own metrics."""

from __future__ import annotations

from pathlib import Path

from mteqa.tasks.eqa.published.format import Format
from mteqa.tasks.eqa.published.hm_eqa import HmEqa
from mteqa.tasks.eqa.published.sqa3d import Sqa3d
from mteqa.tasks.eqa.published.vsi import Vsi

FORMATS: tuple[Format, ...] = (Sqa3d(), Vsi(), HmEqa())


def format_of(path: Path) -> Format | None:
    return next((each for each in FORMATS if each.recognises(path)), None)
