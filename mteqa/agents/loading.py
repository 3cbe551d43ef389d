"""From what a user names as an agent to its bindings, for any task."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from attrs import evolve, field, frozen

from mteqa.agents.registry import REGISTRY, SHIPPED
from mteqa.agents.weights import named_by_weights
from mteqa.dsl.language import ANSWER, PARSE, PERCEIVE, Op
from mteqa.errors import BindingError, InputError, did_you_mean
from mteqa.executor.asking import CONFUSION, HEED
from mteqa.executor.binding.registry import Registry, Source, names_a_path
from mteqa.executor.binding.wiring import EVERYTHING, Agent, Binding, general_keys, split_binding
from mteqa.executor.dialog import GUIDE, QUESTION
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.files.paths import user_path
from mteqa.files.schema import Entry, Where, structure
from mteqa.files.values import fold_key
from mteqa.files.versioned import damaged
from mteqa.files.yamlfile import read_yaml
from mteqa.plugins.options import split_spec
from mteqa.plugins.resolver import MODULES, installed, names_a_file

Use = Mapping[str | int, object] | Iterable[str] | str
"""{"select": "oracle", 4: my_function}, or ["select=oracle"]."""
Bindings = Annotated[dict[str, str], 'lines of "key: module", such as "select: oracle"']

_AGENT_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
_FOR_ASKING = {QUESTION: "which-way", GUIDE: "oracle", HEED: "directions"}


@frozen
class _AgentFile(Entry):
    description: str = ""
    default: str | None = None
    use: Bindings = field(factory=dict)


@frozen
class AgentLoader:
    """Loads the agents of one task. An agent is a YAML file of bindings, or a single module.

    A module goes wherever it fits, or into `main_slot` if it does not say which slots it fits.
    """

    registry: Registry = REGISTRY
    defaults: Sequence[tuple[str, object]] = ()
    """The keys and modules that fill whatever an agent leaves."""
    main_slot: str = ANSWER
    spreads: bool = True
    """If false, a module goes into `main_slot` whatever else it fits."""
    asking_slots: Sequence[tuple[Op, str]] = ()
    """`*` never reaches the slots of asking, so a module is bound to these by name."""
    files: Mapping[str, Path] = field(factory=dict)
    """The built-in agents that are YAML files."""
    other_names: Sequence[str] = ()
    """Agents that the task loads by itself, for the list in an error."""

    def load(self, spec: object, use: Use = ()) -> Agent:
        """With the bindings in `use` put over the agent's own."""
        agent = spec if isinstance(spec, Agent) else self._find(spec)
        if isinstance(use, Mapping):
            pairs = [(str(key).strip(), module) for key, module in use.items()]
        else:
            pairs = [split_binding(each) for each in ([use] if isinstance(use, str) else use or ())]
        sources: dict[object, Source] = {}
        return self._able_to_ask(agent.using(self._bind(*pair, Path(), sources) for pair in pairs))

    def _find(self, spec: object) -> Agent:
        spec = str(spec).strip() if isinstance(spec, str | Path) else spec
        name = next((file for file in self.files if fold_key(file) == fold_key(spec)), None)
        if name is not None:
            own = self._read(self.files[name])
        elif isinstance(spec, str) and spec.lower().endswith((".yaml", ".yml")):
            name, own = spec, self._read(user_path(spec))
        else:
            self._require_known(spec)
            source = self.registry.load(spec)
            name, own = source.name, self._bindings_of(source)
        wide = [each.source for each in own if each.key == EVERYTHING]
        asking = [
            Binding(slot, source)
            for source in wide
            for op, slot in self.asking_slots
            if source.module_for(op, slot)
        ]
        defaults = [Binding(key, self.registry.load(module)) for key, module in self.defaults]
        return Agent(name, (*defaults, *asking, *own))

    def _require_known(self, spec: object) -> None:
        if not (self.files and isinstance(spec, str)) or names_a_file(spec):
            return
        name = split_spec(spec)[0]
        if name in self.registry.entries or names_a_path(name) or name in installed(MODULES).names:
            return
        known = [*self.files, *SHIPPED, "served", *self.other_names]
        raise BindingError(
            f'There is no agent "{spec}".{did_you_mean(spec, known)}\n'
            f"The agents are {', '.join(known)}; or name a .yaml file, a folder from train, "
            "or a module, as in mine.py:Policy."
        )

    def _bindings_of(self, source: Source) -> tuple[Binding, ...]:
        target = source.target
        if hasattr(target, "networks") and hasattr(target, "header"):
            return self._trained_bindings(source)
        slots = getattr(target, "slots", None)
        slots = [slots] if isinstance(slots, str) else slots
        is_main = self.main_slot == ANSWER and ANSWER in (slots or ())
        fits_many = self.spreads and (hasattr(target, "module_for") or slots) and not is_main
        return (Binding(EVERYTHING if fits_many else self.main_slot, source),)

    def _trained_bindings(self, source: Source) -> tuple[Binding, ...]:
        """Networks for some slots, and in the others whatever their recipe put there."""
        header, others = source.target.header, tuple[Binding, ...]()
        if header.get("others") is not None:
            name, options = split_spec(source.name)
            with named_by_weights(name, options.get("trust")), damaged(name):
                others = self.load(header["others"], header["use"]).bindings
        return (*others, *(Binding(slot, source) for slot in source.target.networks))

    def _able_to_ask(self, agent: Agent) -> Agent:
        """If it can be confused, with the usual modules for asking the way beneath its own."""
        if not (agent.binds(CONFUSION) and "which-way" in self.registry.entries):
            return agent
        lacking = {key: name for key, name in _FOR_ASKING.items() if not agent.binds(key)}
        usual = (Binding(key, self.registry.load(name)) for key, name in lacking.items())
        return evolve(agent, own=(*usual, *agent.own))

    def _bind(
        self, key: str, module: object, folder: Path, sources: dict[object, Source]
    ) -> Binding:
        """A module that is named twice is made once, so that its slots share its weights."""
        name = module if isinstance(module, str) else id(module)
        if name not in sources:
            sources[name] = self.registry.load(module, folder)
        return Binding(_folded(key), sources[name])

    def _read(self, path: Path) -> tuple[Binding, ...]:
        file = structure(read_yaml(path), _AgentFile, Where(path, "the agent", BindingError))
        modules = ({} if file.default is None else {EVERYTHING: file.default}) | file.use
        if not modules:
            fix = 'Give it "default: oracle", or a "use" section.'
            raise file.where.error(f"it binds nothing. {fix}")
        bindings, sources = list[Binding](), dict[object, Source]()
        for key, module in modules.items():
            try:
                bindings.append(self._bind(key, module, path.parent, sources))
            except InputError as error:
                lines = getattr(file.where.written.get("use"), "lines", {})
                line = lines.get(key, file.where.lines.get("default"))
                raise BindingError(f"{path}:{line}: {error}") from error
        return tuple(bindings)


def _folded(key: str) -> str:
    """Letter case matters only in a variable."""
    head, dot, slot = key.partition(".")
    general = head.lower().partition("#")[0] in (*general_keys(LANGUAGE), PARSE, PERCEIVE)
    return f"{head.lower() if general else head}{dot}{slot.lower()}"


AGENTS = AgentLoader(files=_AGENT_FILES)
"""The agents of the base language."""
