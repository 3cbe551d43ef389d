"""An agent on a task: choose the samples, run those that the folder lacks, and add up."""

from __future__ import annotations

import json
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from attrs import asdict, evolve, frozen

from mteqa.errors import HouseError, Infeasible, InputError, Interrupted, RunError
from mteqa.evaluation import format1
from mteqa.evaluation.intervals import Result, means
from mteqa.evaluation.journal import open_journal
from mteqa.evaluation.judging import Judge
from mteqa.evaluation.results import Evaluation
from mteqa.evaluation.runner import Runner
from mteqa.evaluation.sampling import identity_of
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.tables import Summary, counted
from mteqa.evaluation.task import Sample
from mteqa.evaluation.workers import Workers
from mteqa.executor.binding.wiring import Binding
from mteqa.executor.episode import Episode
from mteqa.executor.exchanges import estimate, total_usage
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.files.versioned import damaged
from mteqa.grammars.program.parser import parse_program
from mteqa.version import __version__
from mteqa.worlds.compiled import threads

_WORTH_WORKERS = 500
"""So many episodes repay the seconds that workers take to start."""
_MOST_WORKERS = 8


@frozen(kw_only=True)
class Options:
    limit: int | None = None
    batch: int = 128
    workers: Workers = 1
    may_use_all_cores: bool = False
    """Whether a long run has a worker for each core, in place of `workers`."""
    out: Path | None = None
    overwrite: bool = False
    retry_failed: bool = False
    show: bool = False
    judge: Judge | None = None


class Study(Protocol):
    """Runs each episode in a way of its own, as a diagnosis does, and adds to what is found."""

    @property
    def settings(self) -> dict[str, Any]: ...

    def prepare(self, setup: Setup, samples: Sequence[Sample]) -> Study:
        """Refuses what cannot be studied, and returns the study for those samples."""

    def most_at_once(self, setup: Setup) -> int | None: ...

    def examine(
        self, setup: Setup, sample: Sample, episode: Episode
    ) -> Coroutine[tuple[Trace, dict[str, Any]]]: ...

    def revise(self, results: Sequence[Result]) -> Sequence[Result]:
        """The results, with whatever can be said of each only when all are known."""

    def conclude(self, setup: Setup, summary: Summary, results: Sequence[Result]) -> Summary: ...


def evaluate_setup(setup: Setup, options: Options, study: Study | None = None) -> Evaluation:
    began, task = time.perf_counter(), setup.task
    every = _samples(setup)
    samples = task.choose(every, options.limit, setup.seed)
    if options.may_use_all_cores and len(samples) >= _WORTH_WORKERS:
        options = evolve(options, workers=min(threads(), _MOST_WORKERS))
    # An agent that answers without entering any place gives its results itself.
    guess = getattr(setup.agent, "results", None)
    is_checked = guess is not None or setup.check_beforehand()
    study = study and study.prepare(setup, samples)
    settings, notes = _settings(setup, options, samples, study), _notes(setup, options)
    redo = _has_failed if options.retry_failed else None
    with open_journal(options.out, settings, notes, options.overwrite, redo) as journal:
        left = [sample for sample in samples if sample.id not in journal.done]
        if journal.done:
            _warn_of_objects(setup, options.out)
        interrupted = []
        for result in guess(setup, left) if guess else _results(setup, options, study, left):
            if "interrupted" in result:
                interrupted.append(result["interrupted"])
            else:
                journal.add(result["id"], json.dumps(result, default=as_json))
        if interrupted:
            raise RunError(
                f"{counted(len(interrupted), 'episode')} could not finish: {interrupted[0]}\n"
                "None counts as wrong. Run the same command again to finish."
            )
        resumed = len(samples) - len(left)
        with damaged(resumed and options.out, "Add --overwrite to run it anew."):
            stored = _Results([journal.done[sample.id] for sample in samples], settings)
            if not is_checked:
                _require_used(setup, stored)
            summary = _summary(setup, stored) | task.summarise(stored)
            if usage := summary.get("usage"):
                usage["estimate"] = estimate(usage, len(stored), len(every))
            if options.judge:
                summary |= options.judge.summarise(stored)
            summary |= {"resumed": resumed, "seconds": time.perf_counter() - began}
            if study:
                results = study.revise(list(stored))
                stored.lines = [json.dumps(result, default=as_json) for result in results]
                journal.revise(
                    dict(zip((result["id"] for result in results), stored.lines, strict=True))
                )
                summary = study.conclude(setup, summary, results)
        journal.conclude(summary)
    return Evaluation(
        summary, stored.lines, {"settings": settings, **notes}, tables=task.tables(summary)
    )


def as_json(value: Any) -> Any:
    """For what JSON cannot hold as it is, such as NumPy's numbers."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def _samples(setup: Setup) -> Sequence[Sample]:
    samples = list(setup.task.samples() or ())
    if not samples:
        raise InputError(f"The task {setup.loaded.name} has no samples.")
    [(commonest, count)] = Counter(sample.id for sample in samples).most_common(1)
    if count > 1 or not all(isinstance(sample.id, str) for sample in samples):
        raise InputError(f"Each sample needs a text as an id of its own, and {commonest!r} is not.")
    setup.require_question(any(sample.text for sample in samples))
    return samples


def _results(
    setup: Setup, options: Options, study: Study | None, samples: Sequence[Sample]
) -> Iterator[Result]:
    most = study and study.most_at_once(setup)
    runner = Runner(min(options.batch, most or options.batch), options.workers, options.show)
    return runner.run(
        partial(_result, setup, study, options.judge),
        samples,
        partial(setup.world.ability, "capacity"),
    )


def _result(
    setup: Setup, study: Study | None, judge: Judge | None, sample: Sample
) -> Coroutine[Result]:
    try:
        result = yield from _played(setup, study, sample)
        return result | (yield from judge.marks(result)) if judge else result
    except Interrupted as reason:
        return {"id": sample.id, "interrupted": str(reason)}


def _played(setup: Setup, study: Study | None, sample: Sample) -> Coroutine[Result]:
    try:
        episode = setup.episode(sample)
    except Infeasible as reason:
        names = {"id": sample.id, "house": sample.house, "task": sample.text or sample.type}
        return names | {"infeasible": str(reason)}
    if study is None:
        return setup.result(sample, (yield from setup.attempt(episode)))
    trace, findings = yield from study.examine(setup, sample, episode)
    return setup.result(sample, trace) | findings


class _Results(Sequence[Result]):
    """Results that are kept as lines of text, which take a tenth of the memory."""

    def __init__(self, lines: Sequence[str], settings: dict[str, Any]) -> None:
        self.lines, self.left_out = list[str](), list[Result]()
        for line in lines:
            if '"score": ' in line:
                self.lines.append(line)
            elif "infeasible" in (result := json.loads(line)):
                self.left_out.append(result)
            else:
                self.lines.append(json.dumps(format1.upgraded_result(result, settings)))
        if not self.lines:
            raise HouseError(f"No episode is feasible. {self.left_out[0]['infeasible']}")

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: Any) -> Any:
        return json.loads(self.lines[index])


def _summary(setup: Setup, results: _Results) -> Summary:
    """The part that every task has. The task's own summary goes over it."""
    used = [str(binding) for binding in setup.agent.used]
    keys = "id", "house", "score", "failed", "reason", "privileged", "bindings"
    briefs: list[dict[str, Any]] = [
        {key: result[key] for key in keys} | {key: result.get(key) for key in ("usage", "parser")}
        for result in results
    ]
    usage = total_usage(brief["usage"] for brief in briefs)
    parsers = Counter(brief["parser"] for brief in briefs if brief["parser"])
    errors = [f"{brief['id']}: {brief['reason']}" for brief in briefs if brief["failed"]]
    won = Counter(binding for brief in briefs for binding in brief["bindings"])
    return {
        "task": setup.loaded.name,
        "data": setup.loaded.data,
        "agent": setup.agent.name,
        "use": used,
        "seed": setup.seed,
        "simulator": setup.world.name,
        "n": len(briefs),
        "houses": len({brief["house"] for brief in briefs}),
        "score": means(briefs, ["score"], intervals=False)["score"],
        "privileged": sorted({name for brief in briefs for name in brief["privileged"]}),
        "bindings": {binding: won[binding] for binding in used},
        "failed": len(errors),
        "errors": errors[:5],
        "infeasible": len(results.left_out),
        "left_out": results.left_out,
        **({"usage": usage} if usage else {}),
        **({"parsers": dict(parsers)} if parsers else {}),
    }


def _require_used(setup: Setup, results: Sequence[Result]) -> None:
    matched, texts = set[int](), dict[str, None]()
    for result in results:
        matched.update(result.get("matched", range(len(setup.agent.used))))
        texts[result["program"]] = None
    if not all(result["failed"] for result in results):
        programs = [parse_program(text, setup.task.language) for text in [*texts][:50] if text]
        setup.require_used(matched, programs)


def _settings(
    setup: Setup, options: Options, samples: Sequence[Sample], study: Study | None
) -> dict[str, Any]:
    """All that the results depend on. A folder with other settings is not resumed."""
    loaded, agent, world = setup.loaded, setup.agent, setup.world
    own = getattr(setup.task, "settings", None) or {
        "task_options": loaded.options,
        "task_content": loaded.digest,
        "samples": identity_of(sample.id for sample in samples),
    }
    return {
        "task": loaded.name,
        **own,
        "agent": agent.name,
        "agent_bindings": _described(agent.own) if agent.own else None,
        "use": _described(agent.used) if agent.own else None,
        "seed": setup.seed,
        "limit": options.limit,
        "simulator": world.name,
        "simulator_content": world.digest or None,
        "body": asdict(world.body),
        "furniture": getattr(world.ability("renderer"), "digest", None),
        "language": [f"{name} (content {digest})" for name, digest in setup.task.language.sources],
        "judge": options.judge and _described([Binding("judge", options.judge.source)]),
        **(study.settings if study else {"diagnosis": None}),
    }


def _described(bindings: Sequence[Binding]) -> list[str]:
    return [
        f"{binding} (content {binding.source.digest})" if binding.source.digest else str(binding)
        for binding in bindings
    ]


def _notes(setup: Setup, options: Options) -> dict[str, Any]:
    """What is stored beside the settings, so that an episode can be replayed from any folder."""
    loaded, lookup = setup.loaded, setup.world.lookup._asdict()
    return {
        "task": loaded.name,
        "task_options": loaded.options,
        "metric": setup.metric,
        "metrics": list(setup.task.metrics),
        "data": loaded.data,
        "use": [str(binding) for binding in setup.agent.used],
        **{name: path and str(path.absolute()) for name, path in lookup.items()},
        "batch": options.batch,
        "workers": getattr(options.workers, "address", options.workers),
        "mteqa": __version__,
    }


def _has_failed(result: Result) -> bool:
    return bool(result.get("failed"))


def _warn_of_objects(setup: Setup, folder: Path | None) -> None:
    if live := setup.live_parts:
        warnings.warn(
            f"{folder} is resumed, and nothing shows whether {live[0]}, which was given as an "
            "object, is as it was. If it has changed, pass overwrite=True.",
            stacklevel=5,
        )
