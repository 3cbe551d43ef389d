"""Reading run folders and traces of format 1, as if they were of today's format.

A folder of format 1 is always a run of questions, and stores each action by its first letter.
"""

from __future__ import annotations

import re
from typing import Any

from mteqa.evaluation.intervals import Result

_QUESTIONS = "eqa"
_ACTIONS = {"f": "forward", "l": "left", "r": "right"}


def renamed(text: str) -> str:
    """An agent or a binding of the first release, whose `mapper` is today's `mapper-flat`.

    >>> renamed("mapper:step=0.25"), renamed("query=mapper"), renamed("runs/mapper")
    ('mapper-flat:step=0.25', 'query=mapper-flat', 'runs/mapper')
    """
    return re.sub(r"^([^=:]*=)?mapper(?=$|[:, ])", r"\1mapper-flat", text)


def upgraded_settings(settings: dict[str, Any]) -> dict[str, Any]:
    if "task" in settings:
        return settings
    lists = (key for key in ("agent_bindings", "use") if settings.get(key))
    names: dict[str, Any] = {key: list(map(renamed, settings[key])) for key in lists}
    if "agent" in settings:  # A dataset that is being generated has none.
        names["agent"] = renamed(settings["agent"])
    return {"task": _QUESTIONS, **settings, **names}


def upgraded_config(config: dict[str, Any]) -> dict[str, Any]:
    if "task" in config:
        return config
    settings = config["settings"]
    options = {"data": config["data_path"], "split": settings["split"], "spawn": settings["spawn"]}
    return config | {
        "task": _QUESTIONS,
        "task_options": options | {"houses": config.get("houses")},
        "metric": "forced accuracy",
        "settings": upgraded_settings(settings),
    }


def upgraded_result(result: Result, settings: dict[str, Any]) -> Result:
    """A folder that was resumed holds lines of both formats, so each is told by itself."""
    if "score" in result or "infeasible" in result:
        return result
    instructions = [
        each | {"actions": [_ACTIONS[letter] for letter in each["actions"]]}
        for each in result["instructions"]
    ]
    return result | {
        "score": result["forced"],
        "executed": (result["parse"] or result)["program"],
        "limits": settings["limits"],
        "expected": {"truth": result["truth"]},
        "instructions": instructions,
    }


def upgraded_trace(trace: dict[str, Any]) -> dict[str, Any]:
    if trace["version"] > 1:
        return trace
    if "task" not in trace:
        return trace | {"task": _QUESTIONS, "expected": {"truth": trace["truth"]}}
    # The other tasks stored the agent as a command line has it, and no simulator or house.
    agent, *use = trace["agent"].split(" --use ")
    lacking: dict[str, Any] = dict.fromkeys(["question", "simulator", "body", "expected"])
    is_game = trace["task"] == "dialog" and "oracle_success" not in trace
    own = {"agent": agent, "use": use, "task_options": {"games": 1} if is_game else {}}
    return lacking | {"language": []} | trace | own | {"house_hash": None}
