"""The prompts. Each is a text file, in which a word after $ stands for something of the call."""

from __future__ import annotations

import hashlib
from pathlib import Path
from string import Template

from mteqa.errors import FileError, did_you_mean
from mteqa.files.paths import user_path
from mteqa.files.text import read_text

FOLDER = Path(__file__).with_name("prompts")


class Templates:
    def __init__(self, folder: str | None = None) -> None:
        """The files in a user's folder take the place of ours, one by one."""
        self._templates = {path.stem: _read(path) for path in sorted(FOLDER.glob("*.txt"))}
        if folder is not None:
            self._replace_from(user_path(str(folder)))
        texts = "\0".join(template.template for template in self._templates.values())
        self.digest = hashlib.sha256(texts.encode()).hexdigest()[:16]

    def _replace_from(self, folder: Path) -> None:
        paths = [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() == ".txt"]
        if not paths:
            raise FileError(f"{folder} holds no prompts. To copy ours, run: mteqa prompts {folder}")
        for path in paths:
            if (ours := self._templates.get(path.stem.lower())) is None:
                hint = did_you_mean(path.name, (f"{name}.txt" for name in self._templates))
                raise FileError(f"{path} is none of the prompts.{hint}")
            theirs, known = _read(path), ours.get_identifiers()
            for name in (name for name in theirs.get_identifiers() if name not in known):
                listed = ", ".join(f"${each}" for each in known)
                raise FileError(f"{path} has ${name}, and may have only {listed}. Write $$ for $.")
            self._templates[path.stem.lower()] = theirs

    def filled(self, name: str, **values: object) -> str:
        """A line that is left empty by what fills it is dropped."""
        lines = self._templates[name].template.splitlines()
        filled = ((line, Template(line).safe_substitute(values)) for line in lines)
        return "\n".join(new for old, new in filled if new.strip() or not old.strip())


def _read(path: Path) -> Template:
    return Template(read_text(path).strip())
