"""A dataset that is being made. Each house's work is kept as it finishes, for a rerun."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_type_hints

from attrs import frozen
from cattrs import BaseValidationError
from cattrs.cols import is_namedtuple
from cattrs.preconf.json import make_converter

from mteqa.errors import FileError, InputError, Unwritable
from mteqa.evaluation.journal import Journal, open_journal
from mteqa.evaluation.progress import tracked
from mteqa.evaluation.workers import Workers, open_pool, spread
from mteqa.evaluation.workers.pool import Pool

STAGING = ".staging"
_PLAIN = make_converter()


@_PLAIN.register_structure_hook_factory(is_namedtuple)
def _named_tuple(kind: Any) -> Callable[[Any, Any], Any]:
    """cattrs' own does not resolve postponed annotations."""
    parts = get_type_hints(kind).values()
    return lambda values, _: kind(*map(_PLAIN.structure, values, parts))


@frozen
class Staging:
    journal: Journal
    pool: Pool
    show: bool

    def over(
        self, work: Callable[[Any], Any], jobs: Sequence[Any], what: str, kind: Any = None
    ) -> Iterator[Any]:
        """`map(work, jobs)`. Results are kept if their `kind` is given."""
        done = {
            at: line for at in range(len(jobs)) if (line := self.journal.done.get(f"{what}/{at}"))
        }
        left = [job for at, job in enumerate(jobs) if at not in done]
        fresh = tracked(spread(work, left, self.pool), what, len(left), self.show)
        for at in range(len(jobs)):
            if at in done:
                yield self._read(done[at], kind)
                continue
            result = next(fresh)
            if kind is not None:
                plain = _PLAIN.unstructure(result, kind)
                self.journal.record(json.dumps({"id": f"{what}/{at}", "result": plain}))
            yield result
        next(fresh, None)

    def _read(self, line: str, kind: Any) -> Any:
        try:
            return _PLAIN.structure(json.loads(line)["result"], kind)
        except (BaseValidationError, LookupError, TypeError, ValueError):
            raise FileError(f"{self.journal.folder} was damaged. Run the command again.") from None


@contextmanager
def staged(
    folder: Path, settings: dict[str, Any], overwrite: bool, workers: Workers, show: bool
) -> Iterator[Staging]:
    """Bad input leaves nothing to go on from. A kill, an interrupt or a full disk does."""
    with open_journal(folder, settings, {}, overwrite) as journal, open_pool(workers) as pool:
        try:
            yield Staging(journal, pool, show)
        except InputError as error:
            if not isinstance(error, Unwritable):
                shutil.rmtree(folder, ignore_errors=True)
            raise
