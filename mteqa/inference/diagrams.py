"""Uncertain values, as decision diagrams over a belief's variables.

A diagram gives a value in every world. Two of them are combined by walking both through the same
worlds, so a program that uses an object twice is as exact as one that uses it once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any

import numpy as np

from mteqa.inference import kernels
from mteqa.inference.kernels import Ints, Nodes
from mteqa.worlds.house.annotations import Item, Room

Diagram = int
Operand = Diagram | Ints
"""One diagram, or an array of them. Arrays broadcast, as they do in NumPy."""
Branch = tuple[Mapping[int, frozenset[int]], Diagram]
"""The values that some variables may have, and the terminal in the worlds where they do."""

CALL_STEPS, REFERENCE_STEPS = 20, 200
"""What a call of a small function, and of an op's reference meaning, cost of the budget. Following
one edge of a diagram costs 1."""


class Marker(Enum):
    REFUSED = "the reference semantics would refuse the whole program"
    LEFT_OUT = "what a set has in place of something that is not a member"


REFUSED, LEFT_OUT = Marker.REFUSED, Marker.LEFT_OUT


class Intractable(BaseException):
    """Exact inference must give way to sampling. A user's op may catch any Exception, and must not
    catch this."""


def _key_of(value: Any) -> Any:
    """The same for two values only if no op could tell them apart, as it can 1 and True."""
    kind = type(value)
    if kind is tuple:
        return tuple(map(_key_of, value))
    if kind in (bool, int, float, str) or value is None:
        return kind, value
    if isinstance(value, Item | Room):
        return id(value)
    try:
        hash(value)
    except TypeError:
        return id(value)
    return kind, value


class Diagrams:
    """Holds the diagrams of one program, and counts the work that went into them."""

    def __init__(self, arities: Sequence[int], budget: int) -> None:
        self._arities, self._budget, self._spent = arities, budget, 0
        self._nodes, self._count = Nodes(*np.zeros((3, 1024), np.int32)), 0
        self._values: list[Any] = []
        self._terminals: dict[Any, Diagram] = {}
        self.refused, self.left_out = self.constant(REFUSED), self.constant(LEFT_OUT)
        self.yes, self.no, self.none = map(self.constant, (True, False, None))

    def spend(self, steps: int) -> None:
        self._spent += steps
        if self._spent > self._budget:
            raise Intractable(f"exact inference would take over {self._budget:,} steps")

    def constant(self, value: Any) -> Diagram:
        key = _key_of(value)
        terminal = self._terminals.get(key)
        if terminal is None:
            terminal = self._terminals[key] = ~len(self._values)
            self._values.append(value)
        return terminal

    def constants(self, values: Iterable[Any]) -> Ints:
        return np.array(list(map(self.constant, values)), np.int32)

    def values_of(self, terminals: Ints) -> list[Any]:
        return list(map(self._values.__getitem__, (~terminals).tolist()))

    def tests(self, variables: Ints, terminals: Ints) -> Ints:
        """For each variable, the diagram that gives a row of `terminals` by its value."""
        is_open = (terminals != terminals[:, :1]).any(axis=1)
        added, arity = int(is_open.sum()), terminals.shape[1]
        self._make_room(added, added * arity)
        nodes, first, end = self._nodes, self._count, self._count + added
        nodes.variables[first:end] = variables[is_open]
        nodes.starts[first : end + 1] = nodes.starts[first] + arity * np.arange(added + 1)
        nodes.children[nodes.starts[first] : nodes.starts[end]] = terminals[is_open].ravel()
        diagrams, self._count = terminals[:, 0].copy(), end
        diagrams[is_open] = np.arange(first, end)
        return diagrams

    def from_branches(self, branches: Sequence[Branch]) -> Diagram:
        """The diagram that agrees with some branches, no two of which share a world."""
        made: dict[tuple[int, tuple[int, ...]], Diagram] = {}

        def build(after: int, open_branches: tuple[int, ...]) -> Diagram:
            terminals = {branches[index][1] for index in open_branches}
            if len(terminals) == 1:
                return terminals.pop()
            if (after, open_branches) not in made:
                conditions = [(index, branches[index][0]) for index in open_branches]
                variable = min(each for _, own in conditions for each in own if each > after)
                self.spend(CALL_STEPS * len(conditions))
                fitting: list[list[int]] = [[] for _ in range(self._arities[variable])]
                for index, condition in conditions:
                    for value in condition.get(variable, range(len(fitting))):
                        fitting[value].append(index)
                children = [build(variable, tuple(indices)) for indices in fitting]
                made[after, open_branches] = self._node(variable, children)
            return made[after, open_branches]

        return build(-1, tuple(range(len(branches))))

    def apply(
        self,
        function: Callable[..., Any],
        *operands: Operand,
        strict: bool = True,
        steps: int = CALL_STEPS,
    ) -> Any:
        """In each world, the function of the operands' values there. It is called once for each
        combination that some world has. If `strict`, a refusal among them is the result."""
        return self.combine(self._one_by_one(function, steps), *operands, strict=strict)

    def combine(
        self, results_of: Callable[[Ints], Ints], *operands: Operand, strict: bool = True
    ) -> Any:
        """As `apply`, with a function from all the rows of terminals to a terminal for each."""
        if all(isinstance(operand, int) and operand < 0 for operand in operands):
            if strict and self.refused in operands:
                return self.refused
            return int(results_of(np.array([operands], np.int32))[0])
        shape = np.broadcast(*operands).shape
        rows = np.empty((*shape, len(operands)), np.int32)
        for column, operand in enumerate(operands):
            rows[..., column] = operand
        if not rows.size:
            return np.empty(shape, np.int32)
        roots, tested, first_edges, edges, leaves = self._product(rows, strict)
        if strict and self.refused in leaves[:, 0].tolist():
            results, wanted = leaves[:, 0].copy(), leaves[:, 0] != self.refused
            results[wanted] = results_of(leaves[wanted])
        else:
            results = results_of(leaves).astype(np.int32)
        self._make_room(len(tested), len(edges))
        graph = roots, tested, first_edges, edges, results
        self._count = kernels.reduce(*self._nodes, self._count, *graph, len(self._arities))
        return roots.reshape(shape) if shape else int(roots[0])

    def fold(self, function: Callable[[Any, Any], Any], operands: Ints, neutral: Any) -> Any:
        """Combines the last axis by an associative function. Neighbours are joined in rounds, so a
        count becomes a convolution."""
        return self.fold_terminals(self._one_by_one(function, CALL_STEPS), operands, neutral)

    def fold_terminals(
        self, results_of: Callable[[Ints], Ints], operands: Ints, neutral: Any
    ) -> Any:
        """As `fold`, with a function of the kind that `combine` takes."""
        *shape, count = operands.shape
        width = 1 << max(count - 1, 0).bit_length()
        joined = np.full((*shape, width), self.constant(neutral), np.int32)
        joined[..., :count] = operands
        while joined.shape[-1] > 1:
            joined = self.combine(results_of, joined[..., ::2], joined[..., 1::2])
        return joined[..., 0] if shape else int(joined[0])

    def where(self, conditions: Operand, then: Operand, otherwise: Any) -> Any:
        """`then` in the worlds where a condition is true, and the value `otherwise` in the rest."""
        terminal = self.constant(otherwise)

        def results_of(leaves: Ints) -> Ints:
            return np.where(leaves[:, 0] == self.yes, leaves[:, 1], terminal)

        return self.combine(results_of, conditions, then, strict=False)

    def pick(self, conditions: Ints, options: Ints) -> Any:
        """Along the last axis, the option whose condition is true. Unless exactly one is, it is a
        refusal."""

        def either(leaves: Ints) -> Ints:
            first, second = leaves.T
            if_first = np.where(second == self.left_out, first, self.refused)
            return np.where(first == self.left_out, second, if_first)

        def or_refused(leaves: Ints) -> Ints:
            return np.where(leaves[:, 0] == self.left_out, self.refused, leaves[:, 0])

        masked = self.where(conditions, options, LEFT_OUT)
        return self.combine(or_refused, self.fold_terminals(either, masked, LEFT_OUT))

    def equals(self, diagram: Diagram, terminals: Operand) -> Any:
        """For each terminal, whether the diagram gives it."""

        def results_of(leaves: Ints) -> Ints:
            return np.where(leaves[:, 0] == leaves[:, 1], self.yes, self.no)

        return self.combine(results_of, diagram, terminals, strict=False)

    def terminals_of(self, diagrams: Operand) -> Ints:
        """Each terminal that is given in some world, once."""
        if isinstance(diagrams, int) and diagrams < 0:
            return np.array([diagrams], np.int32)
        rows = np.array(diagrams, np.int32).reshape(-1, 1)
        return self._product(rows, strict=False)[-1][:, 0] if rows.size else rows[:, 0]

    def extract(self, diagram: Diagram) -> tuple[Nodes, list[Any]]:
        """One diagram's own nodes, with its root last, and the values of its terminals."""
        values: list[Any] = []

        def renumbered(leaves: Ints) -> Ints:
            values.extend(self.values_of(leaves[:, 0]))
            return ~np.arange(len(leaves), dtype=np.int32)

        first = self._count
        self.combine(renumbered, diagram, strict=False)
        starts = self._nodes.starts[first : self._count + 1]
        children = self._nodes.children[starts[0] : starts[-1]]
        children = np.where(children < 0, children, children - np.int32(first))
        variables = self._nodes.variables[first : self._count].copy()
        return Nodes(variables, starts - starts[0], children), values

    def _one_by_one(self, function: Callable[..., Any], steps: int) -> Callable[[Ints], Ints]:
        def results_of(leaves: Ints) -> Ints:
            self.spend(steps * len(leaves))
            return self.constants(map(function, *map(self.values_of, leaves.T)))

        return results_of

    def _product(self, rows: Ints, strict: bool) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        rows = rows.reshape(-1, rows.shape[-1])
        absorbing = self.refused if strict else kernels.LEAF
        most_states = 1 << max(12, (2 * len(rows)).bit_length())
        while True:
            most_edges = 16 * most_states
            graph = kernels.product(*self._nodes, rows, absorbing, most_states, most_edges)
            if len(graph[-1]):
                self.spend(len(graph[3]))
                return graph
            self.spend(4 * most_states)
            most_states *= 4

    def _node(self, variable: int, children: list[Diagram]) -> Diagram:
        if len(set(children)) == 1:
            return children[0]
        self._make_room(1, len(children))
        nodes, node = self._nodes, self._count
        start, self._count = int(nodes.starts[node]), node + 1
        nodes.variables[node], nodes.starts[node + 1] = variable, start + len(children)
        nodes.children[start : start + len(children)] = children
        return node

    def _make_room(self, nodes: int, edges: int) -> None:
        node_count, edge_count = (
            self._count + nodes + 1,
            self._nodes.starts.item(self._count) + edges,
        )
        if node_count > len(self._nodes.starts) or edge_count > len(self._nodes.children):
            grown = []
            for array, needed in zip(
                self._nodes, (node_count, node_count, edge_count), strict=True
            ):
                if needed > len(array):
                    array = np.concatenate([array, np.empty(2 * needed, np.int32)])
                grown.append(array)
            self._nodes = Nodes(*grown)
