"""The table with which HM3D's makers correct its raw labels, such as "aemchair" and "celing"."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path

from mteqa.errors import FileError, HouseWarning
from mteqa.files.paths import user_path
from mteqa.files.table import read_table
from mteqa.files.text import read_text

TABLE_NAME = "hm3dsem_category_mappings.tsv"
VARIABLE = "MTEQA_HM3D_CATEGORIES"
_COLUMNS = "raw_category", "category"
_IN_SOURCE = Path("data", "hm3d_semantics", TABLE_NAME)
"""Where habitat-sim's source has the table. HM3D's own downloads do not hold it."""


def find_corrections(dataset: Path) -> dict[str, str]:
    """Finds and reads the table for a dataset's config. If there is none, it warns."""
    if named := os.environ.get(VARIABLE, "").strip():
        path = user_path(named)
        return read_corrections(path / TABLE_NAME if path.is_dir() else path)
    if found := next(filter(os.path.isfile, _places(dataset)), None):
        return read_corrections(found)
    warnings.warn(
        f"HM3D's {TABLE_NAME} was not found, so its labels are used with their misspellings, and "
        f"questions will miss those objects. Copy it from {_IN_SOURCE.parent.as_posix()}/ in "
        f"habitat-sim's source to {dataset.parent}, or name it in {VARIABLE}.",
        HouseWarning,
        stacklevel=1,
    )
    return {}


def _places(dataset: Path) -> Iterator[Path]:
    yield dataset.with_name(TABLE_NAME)
    for folder in (*dataset.absolute().parents, Path.cwd()):
        yield folder / _IN_SOURCE.relative_to("data")
        yield folder / _IN_SOURCE
    # In a checkout of habitat-sim, the package is src_python/habitat_sim.
    for package in getattr(sys.modules.get("habitat_sim"), "__path__", ()):
        yield Path(package).parent.parent / _IN_SOURCE


def read_corrections(path: Path) -> dict[str, str]:
    """Reads the table as the category of each raw label, for `corrected` to look up."""
    rows = read_table(read_text(path), lambda cells: set(_COLUMNS) <= set(map(_heading, cells)))
    if (header := next(rows, None)) is None:
        columns = " and ".join(_COLUMNS)
        raise FileError(f"{path} is not HM3D's {TABLE_NAME}, which has the columns {columns}.")
    raw, category = map([_heading(cell) for cell in header.cells].index, _COLUMNS)
    corrections = {}
    for row in rows:
        if row.fault:
            raise FileError(f"{path}, line {row.line}: {row.fault}")
        if len(row.cells) > max(raw, category) and row.cells[raw] and row.cells[category]:
            corrections[_spelling(row.cells[raw])] = row.cells[category]
    if not corrections:
        raise FileError(f"{path} has no row with both a raw label and its category.")
    return corrections


def corrected(label: str, corrections: Mapping[str, str]) -> str:
    """Gives the category of a raw label. One that the table does not list stays as it is.

    >>> corrected("Aemchair ", {"aemchair": "armchair"}), corrected("harp", {})
    ('armchair', 'harp')
    """
    return corrections.get(_spelling(label), label)


def _spelling(label: str) -> str:
    return " ".join(label.casefold().split())


def _heading(cell: str) -> str:
    return _spelling(cell).replace(" ", "_")
