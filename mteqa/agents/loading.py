"""From an agent's name, or its YAML file, to its bindings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import evolve

from mteqa.agents.registry import SHIPPED, named_by_weights
from mteqa.dsl.language import PARSE, PERCEIVE, Op
from mteqa.errors import BindingError, InputError, did_you_mean
from mteqa.executor.asking import CONFUSION, HEED
from mteqa.executor.bindings import EVERYTHING, Agent, Binding, general_keys, split_binding
from mteqa.executor.core import LANGUAGE
from mteqa.executor.dialog import GUIDE, QUESTION
from mteqa.executor.registry import Registry, Source, names_a_path, split_spec
from mteqa.files.fields import fold_key, read_fields
from mteqa.files.paths import user_path
from mteqa.files.versioned import damaged
from mteqa.files.yamlfile import read_yaml
from mteqa.modules.builtin import MODULES
from mteqa.tasks.eqa.blind import BLIND_AGENTS, BlindAgent

Use = Mapping[str | int, object] | Iterable[str] | str
"""{"select": "oracle", 4: my_function}, or ["select=oracle"]."""

_BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
_SPELLINGS = {fold_key(name): name for name in (*_BUILT_IN, *BLIND_AGENTS)} | {
    "nearestneighbor": "nearest-neighbour",
    # As Table 3 of the paper has them.
    "no": "always-no",
    "qbow": "bag-of-words",
    "qnn": "nearest-neighbour",
    "qlstm": "question-lstm",
}


def find_agent(spec: str | Path, registry: Registry) -> Agent | BlindAgent:
    text = str(spec).strip()
    name = _SPELLINGS.get(fold_key(text), "")
    if name in BLIND_AGENTS:
        return BLIND_AGENTS[name]
    if name:
        return read_agent(_BUILT_IN[name], name, registry)
    if text.lower().endswith((".yaml", ".yml")):
        return read_agent(user_path(text), text, registry)
    weights = re.split("[:,]", text)[0]
    if weights in SHIPPED or names_a_path(weights):
        return _trained_agent(text, registry)
    known = [*_BUILT_IN, *SHIPPED, *BLIND_AGENTS]
    hint = did_you_mean(text, known)
    if ":" in text:
        hint = f" To bind that module wherever it fits, write --use '{EVERYTHING}={text}'."
    raise BindingError(
        f'There is no agent "{text}".{hint}\n'
        f"The agents are {', '.join(known)}; or name a .yaml file, or a folder from train."
    )


def _trained_agent(spec: str, registry: Registry) -> Agent:
    """Its networks, and in the other slots whatever its recipe put there."""
    source = registry.load(spec)
    if not hasattr(source.target, "networks"):
        return Agent(spec, (Binding(EVERYTHING, source),))
    header, others = source.target.header, Agent(spec, ())
    if header.get("others") is not None:
        name, options = split_spec(spec)
        with named_by_weights(name, options.get("trust")), damaged(name):
            beneath = find_agent(header["others"], registry)
            others = embodied(with_use(beneath, header["use"], registry))
    trained = (Binding(slot, source) for slot in source.target.networks)
    return Agent(spec, (*others.own, *others.used, *trained))


def task_agent(
    spec: object,
    use: Use,
    registry: Registry,
    beneath: Iterable[tuple[str, object]],
    main: str,
    also: Iterable[tuple[Op, str]] = (),
    spreads: bool = True,
) -> Agent:
    """For a task other than questions: a YAML file of bindings, or a module. That goes wherever it
    fits, or into the slot `main` if it declares none or nothing `spreads`. `*` never reaches the
    slots of asking, so it is bound by name to those of `also` that it fits."""
    if isinstance(spec, str | Path) and str(spec).strip().lower().endswith((".yaml", ".yml")):
        name = str(spec).strip()
        own = read_agent(user_path(name), name, registry).own
    else:
        source = registry.load(str(spec) if isinstance(spec, Path) else spec)
        declared = hasattr(source.target, "module_for") or getattr(source.target, "slots", None)
        name, own = source.name, (Binding(EVERYTHING if declared and spreads else main, source),)
    wide = [each.source for each in own if each.key == EVERYTHING]
    named = (Binding(slot, e) for e in wide for op, slot in also if e.module_for(op, slot))
    agent = Agent(name, (*(Binding(k, registry.load(e)) for k, e in beneath), *named, *own))
    return embodied(with_use(agent, use, registry))


def embodied(agent: Agent | BlindAgent) -> Agent:
    if isinstance(agent, BlindAgent):
        raise BindingError(f"{agent.name} guesses from a dataset; give it to mteqa eval.")
    return agent


def with_use(agent: Agent | BlindAgent, use: Use, registry: Registry) -> Agent | BlindAgent:
    if isinstance(use, Mapping):
        pairs = [(str(key).strip(), module) for key, module in use.items()]
    else:
        pairs = [split_binding(each) for each in ([use] if isinstance(use, str) else use or ())]
    if isinstance(agent, Agent):
        sources: dict[object, Source] = {}
        return agent.using(_bound(key, each, registry, Path(), sources) for key, each in pairs)
    if pairs:
        raise BindingError(f"{agent.name} is blind: it runs no program, so it has no slot to bind.")
    return agent


def able_to_ask(agent: Agent | BlindAgent) -> Agent | BlindAgent:
    """If it can be confused, with the usual modules beneath its own for asking the way."""
    keys = [each.key for each in (*agent.own, *agent.used)] if isinstance(agent, Agent) else []
    if isinstance(agent, BlindAgent) or CONFUSION not in keys:
        return agent
    usual = {QUESTION: "which-way", GUIDE: "oracle", HEED: "directions"}
    beneath = (Binding(key, MODULES.load(each)) for key, each in usual.items() if key not in keys)
    return evolve(agent, own=(*beneath, *agent.own))


def _bound(
    key: str, module: object, registry: Registry, folder: Path, sources: dict[object, Source]
) -> Binding:
    """A module that is named twice is made once, so that its slots share its weights."""
    name = module if isinstance(module, str) else id(module)
    if name not in sources:
        sources[name] = registry.load(module, folder)
    return Binding(_folded(key), sources[name])


def _folded(key: str) -> str:
    """Letter case matters only in a variable."""
    head, dot, slot = key.partition(".")
    general = head.lower().partition("#")[0] in (*general_keys(LANGUAGE), PARSE, PERCEIVE)
    return f"{head.lower() if general else head}{dot}{slot.lower()}"


def read_agent(path: Path, name: str, registry: Registry) -> Agent:
    keys = ["description", "default", "use"]
    fields = read_fields(read_yaml(path), path, "the agent", keys, error_type=BindingError)
    use = fields.get("use", {})
    if not isinstance(use, Mapping) or not all(isinstance(each, str) for each in use.values()):
        raise fields.wrong("use", 'lines of "key: module", such as "select: oracle"')
    pairs = [(EVERYTHING, fields.text("default"))] if "default" in fields else []
    pairs += use.items()
    if not pairs:
        raise fields.error('it binds nothing. Give it "default: oracle", or a "use" section.')
    bindings: list[Binding] = []
    sources: dict[object, Source] = {}
    for key, module in pairs:
        try:
            bindings.append(_bound(key.strip(), module, registry, path.parent, sources))
        except InputError as error:
            line = getattr(use, "lines", {}).get(key, fields.lines.get("default"))
            raise BindingError(f"{path}:{line}: {error}") from error
    return Agent(name, tuple(bindings))
