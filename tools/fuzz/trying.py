"""Giving a reader one spoilt file after another."""

import warnings
from contextlib import chdir, contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import mteqa
from tools.fuzz.mutating import mutated
from tools.fuzz.readers import READERS
from tools.fuzz.watching import Watch, watched


class Fuzzer:
    """A case is known by its reader's name and a number, and is the same each time."""

    def __init__(self, name, data):
        self._name, self._reader, self._watch = name, READERS[name], Watch()
        self._files = self._reader.files(data)
        self._spoilt = [each for each in self._files if fnmatch(each, self._reader.spoilt)]
        self.sound = sum(self._try(each, self._files[each]) for each in self._spoilt[:12])
        """How many samples, as they are, were accepted."""
        self._try(self._spoilt[0], self._files[self._spoilt[0]])
        self._watch.learning = False

    def case(self, number):
        rng = Random(f"{self._name}/{number}")
        name, other = rng.choice(self._spoilt), self._files[rng.choice(self._spoilt)]
        return name, mutated(name, self._files[name], rng, [other])

    def accepts(self, number):
        """Raises whatever should not have come out."""
        return self._try(*self.case(number))

    def _try(self, name, content):
        files = ({} if self._name in ("english", "recipe") else self._files) | {name: content}
        quiet = warnings.catch_warnings(action="ignore")
        with _folder(files), watched(self._watch), quiet, suppress(mteqa.MteqaError):
            self._reader.use(name)
            return True
        return False


@contextmanager
def _folder(files):
    with TemporaryDirectory() as folder, chdir(folder):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content)
        yield
