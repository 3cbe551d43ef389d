"""Scoring an agent on a dataset that is already open, as training and the speed benchmarks do."""

from __future__ import annotations

from typing import Any

from mteqa.analysis.running import RunFlags, run_task
from mteqa.evaluation.loading import LoadedTask
from mteqa.evaluation.results import Evaluation
from mteqa.executor.binding.wiring import Agent
from mteqa.tasks.eqa.dataset import Dataset
from mteqa.tasks.eqa.task import QuestionAnswering


def evaluate_dataset(
    dataset: Dataset, agent: Agent, split: str, spawn: str, **flags: Any
) -> Evaluation:
    task = QuestionAnswering(dataset=dataset, split=split, spawn=spawn)
    flags.setdefault("progress", False)
    return run_task(LoadedTask(task, "eqa"), agent, (), RunFlags(**flags))
