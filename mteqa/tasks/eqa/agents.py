"""The agents that answer questions: those of the base language, and the blind baselines."""

from __future__ import annotations

from attrs import evolve

from mteqa.agents.loading import AGENTS, Use
from mteqa.agents.registry import REGISTRY
from mteqa.dsl.language import PARSE
from mteqa.errors import BindingError
from mteqa.executor.binding.registry import Registry
from mteqa.executor.binding.wiring import Agent
from mteqa.files.values import fold_key
from mteqa.tasks.eqa.blind import BLIND_AGENTS
from mteqa.tasks.eqa.blind import BlindAgent as BlindAgent

DEFAULT_AGENT = "mapper"
_BLIND_SPELLINGS = {fold_key(name): name for name in BLIND_AGENTS} | {
    "nearestneighbor": "nearest-neighbour",
    # As Table 3 of the paper has them.
    "no": "always-no",
    "qbow": "bag-of-words",
    "qnn": "nearest-neighbour",
    "qlstm": "question-lstm",
}


def load_agent(
    agent: object = DEFAULT_AGENT, use: Use = (), registry: Registry = REGISTRY
) -> Agent | BlindAgent:
    """A built-in agent, a YAML file, trained weights or a module, with `use` bound over it.

    >>> load_agent("oracle", {"select": "never"}).name
    'oracle'
    """
    if isinstance(agent, str) and fold_key(agent) in _BLIND_SPELLINGS:
        agent = BLIND_AGENTS[_BLIND_SPELLINGS[fold_key(agent)]]
    if not isinstance(agent, BlindAgent):
        return evolve(AGENTS, registry=registry, other_names=[*BLIND_AGENTS]).load(agent, use)
    if use:
        raise BindingError(f"{agent.name} is blind: it runs no program, so it has no slot to bind.")
    return agent


def walks(agent: Agent | BlindAgent) -> bool:
    """Whether any of its modules needs a body. Those of `reference` do not."""
    modules = (binding.source.target for binding in agent.bindings if binding.key != PARSE)
    return not agent.bindings or any(getattr(module, "walks", True) for module in modules)


def embodied(agent: Agent | BlindAgent) -> Agent:
    if isinstance(agent, BlindAgent):
        raise BindingError(f"{agent.name} guesses from a dataset; give it to mteqa eval.")
    return agent
