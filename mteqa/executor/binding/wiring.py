"""Which module runs in each slot of each instruction.

A key names instructions, and may add one slot after a dot. The strongest key wins:

1. one instruction: by number (`4`), by variable (`oven`) or by occurrence (`nav_object#2`)
2. an op: `nav_room`
3. a slot: `select`

Of two keys of one kind, that with a slot wins, and else the later. Whatever the user binds beats
whatever the agent does. The keys `parse` and `perceive` name slots of the whole episode, and so do
those of asking, once `confusion` is bound.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from attrs import evolve, frozen

from mteqa.dsl.checker import check
from mteqa.dsl.language import PARSE, PERCEIVE, PERCEIVING, Language, Op
from mteqa.dsl.program import Program, print_instruction
from mteqa.errors import BindingError, did_you_mean
from mteqa.executor.asking import CONFUSION, HEED, asking_op
from mteqa.executor.binding.declaration import Bound, prepare
from mteqa.executor.binding.registry import Source
from mteqa.executor.context import Wiring, perceiver_of, perceiving
from mteqa.executor.values import Unknown

EVERYTHING = "*"


@frozen(eq=False)
class Binding:
    key: str
    source: Source

    def __str__(self) -> str:
        return f"{self.key}={self.source.name}"


@frozen
class Agent:
    """Named bindings, and those that the user has put over them."""

    name: str
    own: tuple[Binding, ...]
    used: tuple[Binding, ...] = ()

    @property
    def bindings(self) -> tuple[Binding, ...]:
        return (*self.own, *self.used)

    def binds(self, key: str) -> bool:
        return any(binding.key == key for binding in self.bindings)

    def using(self, bindings: Iterable[Binding]) -> Agent:
        return evolve(self, used=(*self.used, *bindings))


Matches = dict[Binding, bool]
"""Each binding that has a module for some slot of a program, with whether it won any."""
Wirer = Callable[[Program], tuple[Wiring, Matches]]
"""Chooses the modules for a program, as `wire` does for an agent."""


def split_binding(text: str) -> tuple[str, str]:
    key, equals, module = (part.strip() for part in str(text).partition("="))
    if not (key and equals and module) or ":" in key:
        raise BindingError(f'A binding is KEY=MODULE, as in select=oracle, and "{text}" is not.')
    return key, module


def _keys(program: Program, language: Language) -> Iterator[tuple[int, Op, str, dict[str, int]]]:
    """Each slot of each instruction, with the strength of every key that names it."""
    occurrences: Counter[str] = Counter()
    general = general_keys(language)
    for index, instruction in enumerate(program.instructions):
        op = language.ops[instruction.op]
        occurrences[op.name] += 1
        own = [str(index), f"{op.name}#{occurrences[op.name]}"]
        variable = instruction.variable
        namesake = language.ops.get(variable or "")
        is_free = variable not in (*general, PARSE, PERCEIVE) or (namesake and namesake.replaceable)
        if variable is not None and is_free:
            own.append(variable)
        for slot in op.slots:
            keys = {EVERYTHING: 0, slot: 1, op.name: 2, f"{op.name}.{slot}": 3}
            for name in own:
                keys[name], keys[f"{name}.{slot}"] = 4, 5
            yield index, op, slot, keys


@lru_cache(16)
def general_keys(language: Language) -> list[str]:
    """The keys that mean the same in every program."""
    ops = language.ops.values()
    keys = [key for op in ops for slot in op.slots for key in (op.name, slot, op.slot_name(slot))]
    return [EVERYTHING, *dict.fromkeys(keys)]


def _fitting(
    program: Program, agent: Agent, language: Language
) -> Iterator[tuple[int, Op, str, list[Binding]]]:
    """Each slot of each instruction, with the bindings that fit it, the winner last."""
    ranked = [(False, each) for each in agent.own] + [(True, each) for each in agent.used]
    signatures = check(program, language)
    for index, op, slot, keys in _keys(program, language):
        own = [
            ((is_users, keys[each.key]), each)
            for is_users, each in ranked
            if each.key in keys
            and (bound := each.source.module_for(op, slot))
            and bound.takes(signatures[index])
        ]
        yield index, op, slot, [each for _, each in sorted(own, key=lambda pair: pair[0])]


@lru_cache(512)
def wire(program: Program, agent: Agent, language: Language) -> tuple[Wiring, Matches]:
    """The modules for a checked program. The result is shared, and must not be changed."""
    wiring: list[dict[str, Bound]] = [{} for _ in program.instructions]
    matched: dict[Binding, bool] = {}
    for index, op, slot, bindings in _fitting(program, agent, language):
        if op.unbound and not bindings:
            wiring[index][slot] = _nothing(op.unbound)
            continue
        if not (bound := bindings and bindings[-1].source.module_for(op, slot)):
            raise _lacking(program, agent, language)
        wiring[index][slot] = bound
        matched = dict.fromkeys(bindings, False) | matched | {bindings[-1]: True}
    if askers := _askers(agent, language):
        for slots in wiring:
            matched |= _add_asking(slots, askers, asking_op(language))
    wired: Wiring = tuple(wiring)
    if perceiver_of(wired) and (bindings := _perceivers(agent)):
        matched |= dict.fromkeys(bindings, False) | {bindings[-1]: True}
        if perceiver := bindings[-1].source.module_for(PERCEIVING, PERCEIVE):
            wired = perceiving(wired, perceiver)
    return wired, matched


@lru_cache(16)
def _nothing(reason: str) -> Bound:
    return prepare(lambda call: Unknown(reason), "nothing")


def _asking_keys(language: Language) -> list[str]:
    op = asking_op(language)
    return [op.name, *op.slots, *map(op.slot_name, op.slots)]


def _askers(agent: Agent, language: Language) -> list[Binding]:
    """The weakest first. There are none unless `confusion` is bound."""
    bindings = agent.bindings
    if not any(binding.key == CONFUSION for binding in bindings):
        return []
    keys = _asking_keys(language)
    return [binding for binding in bindings if binding.key in keys]


def _add_asking(slots: dict[str, Bound], askers: list[Binding], op: Op) -> dict[Binding, bool]:
    unsure = [
        bound.target for bound in slots.values() if getattr(bound.target, "distribution", False)
    ]
    matched: dict[Binding, bool] = {}
    for slot in op.slots if unsure else ():
        if slot == HEED and all(getattr(each, "listens", False) for each in unsure):
            continue
        keys = (slot,) if slot == CONFUSION else (op.name, slot, op.slot_name(slot))
        named = [asker for asker in askers if asker.key in keys]
        for each in (
            binding
            for binding in named
            if binding.key != op.name and not binding.source.module_for(op, slot)
        ):
            raise BindingError(f"{each}: {each.source.name} has no module for {slot}.")
        own = [each for each in named if each.source.module_for(op, slot)]
        if not (bound := own and own[-1].source.module_for(op, slot)):
            raise BindingError(f"Asking needs a module in the slot {slot}.")
        slots[slot] = bound
        matched = dict.fromkeys(own, False) | matched | {own[-1]: True}
    return matched


def _perceivers(agent: Agent) -> list[Binding]:
    bindings = [binding for binding in agent.bindings if binding.key == PERCEIVE]
    for each in (
        binding for binding in bindings if not binding.source.module_for(PERCEIVING, PERCEIVE)
    ):
        raise BindingError(f"{each}: {each.source.name} has no module for {PERCEIVE}.")
    return bindings


def _lacking(program: Program, agent: Agent, language: Language) -> BindingError:
    places = [place[:3] for place in _fitting(program, agent, language) if not place[3]]
    places = [place for place in places if not place[1].unbound]
    index, op, slot = places[0]
    name, bindings = op.slot_name(slot), agent.bindings
    if any(
        binding.source.module_for(op, slot)
        for binding in bindings
        if binding.key in (EVERYTHING, name)
    ):
        name += str(check(program, language)[index])
    fixes = " ".join(dict.fromkeys(f"--use {op.slot_name(slot)}=oracle" for _, op, slot in places))
    return BindingError(
        f"The agent {agent.name} has no module for {name}, which instruction {index} needs. "
        f"Add one, as with {fixes}."
    )


def matching(program: Program, agent: Agent, language: Language) -> set[Binding]:
    """Those with a module for some slot, whether or not the agent fills every slot."""
    fitting = {each for *_, own in _fitting(program, agent, language) for each in own}
    return fitting | {*_perceivers(agent), *_askers(agent, language)}


def pinned(program: Program, agent: Agent, language: Language, start: int) -> list[Binding]:
    """What an agent binds from the instruction `start` on, under keys that no other key beats."""
    places = _fitting(program, agent, language)
    kept = [Binding(f"{at}.{s}", own[-1].source) for at, _, s, own in places if own and at >= start]
    return [*kept, *_perceivers(agent), *_askers(agent, language)]


def require_matches(
    agent: Agent, matched: Iterable[Binding], programs: list[Program], language: Language
) -> None:
    """Refuse a binding that matched nothing in any program. An agent's own may name an op or a
    slot that these programs happen not to use."""
    matched = set(matched)
    for binding in (binding for binding in agent.bindings if binding not in matched):
        if binding.key == PARSE or (binding.key == PERCEIVE and binding in agent.own):
            continue
        if binding.key in _asking_keys(language):
            if binding in agent.own:
                continue
            if binding.key == CONFUSION:
                lack = "no module here gives a distribution, as the navigators of paper do"
                raise BindingError(f"{binding} matches nothing: {lack}.")
            if not any(
                instruction.op == "ask"
                for program in programs
                for instruction in program.instructions
            ):
                lack = "" if _askers(agent, language) else " To turn asking on, add --ask entropy."
                raise BindingError(f"{binding} matches nothing: that slot was not needed.{lack}")
        if binding.key == PERCEIVE:
            raise BindingError(
                f"{binding} matches nothing: no module here has a memory that perceives, as "
                "those of mapper have."
            )
        named, fitting = _slots_named(binding.key, language), _slots_fitted(binding, language)
        if binding in agent.used or not named:
            raise BindingError(_unmatched(binding, programs, language))
        if set(named).isdisjoint(fitting):
            raise BindingError(_unfit(binding, named, language))


def _slots_named(key: str, language: Language) -> list[str]:
    slots = [
        (op.name, slot, op.slot_name(slot)) for op in language.ops.values() for slot in op.slots
    ]
    return [names[-1] for names in slots if key in (EVERYTHING, *names)]


def _slots_fitted(binding: Binding, language: Language) -> list[str]:
    slots = [(op, slot) for op in language.ops.values() for slot in op.slots]
    return [op.slot_name(slot) for op, slot in slots if binding.source.module_for(op, slot)]


def _unfit(binding: Binding, named: list[str], language: Language) -> str:
    fitting = ", ".join(_slots_fitted(binding, language))
    offer = f"It fits {fitting}." if fitting else "It fits no slot at all: check its `slots`."
    return f"{binding}: {binding.source.name} has no module for {', '.join(named)}. {offer}"


def _unmatched(binding: Binding, programs: list[Program], language: Language) -> str:
    places = [place for program in programs[:500] for place in _keys(program, language)]
    if named := sorted({op.slot_name(slot) for _, op, slot, keys in places if binding.key in keys}):
        return _unfit(binding, named, language)
    known = {key for *_, keys in places for key in keys} - {EVERYTHING}
    if binding.key in general_keys(language):
        hint = ""
    elif re.fullmatch(r"\w+#0(\.\w+)?", binding.key):
        hint = " Occurrences count from 1."
    else:
        hint = did_you_mean(binding.key, [*sorted(known), PERCEIVE])
    if len(programs) != 1:
        general = ", ".join(key for key in general_keys(language) if key in known)
        return f"{binding} matches nothing in any program.{hint}\nKeys that match: {general}."
    count = len(programs[0].instructions)
    lines = [f"  {index}  {print_instruction(programs[0], index)}" for index in range(count)]
    return "\n".join([f"{binding} matches nothing in this program.{hint}", *lines])
