"""The compiled loops over decision diagrams.

A diagram is named by its root. A number from 0 up is a node, which tests one variable and has a
child for each of that variable's values. A number under 0 is a terminal. A child always tests a
later variable than its parent, and has a lower number.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.inference.chances import Floats
from mteqa.worlds.compiled import borrowing, compiled

Ints = NDArray[np.int32]
LEAF = 2**31 - 1
"""The variable of a state in which every operand has reached a terminal."""


class Nodes(NamedTuple):
    variables: Ints
    """For each node, the variable that it tests."""
    starts: Ints
    """For each node, where its children begin. One more entry says where the last one's end."""
    children: Ints


@borrowing
def _hash(values: Ints, start: int, count: int, seed: int) -> int:
    mixed = np.int64(seed)
    for index in range(start, start + count):
        mixed = (mixed ^ values[index]) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 29
    return int(mixed)


@borrowing
def _are_same(values: Ints, first: int, second: int, count: int) -> bool:
    for index in range(count):  # noqa: SIM110 - Numba compiles no generator here.
        if values[first + index] != values[second + index]:
            return False
    return True


@borrowing
def _state_number(states: Ints, count: int, width: int, table: Ints, absorbing: int) -> int:
    """The number of the state that was just written after the first `count`: `count` if new."""
    start = count * width
    for index in range(start, start + width):
        if states[index] == absorbing:
            for other in range(start, start + width):
                states[other] = absorbing
            break
    slot = _hash(states, start, width, 1) & (len(table) - 1)
    while table[slot] >= 0:
        if _are_same(states, table[slot] * width, start, width):
            return int(table[slot])
        slot = (slot + 1) & (len(table) - 1)
    table[slot] = count
    return count


@compiled
def product(
    variables: Ints,
    starts: Ints,
    children: Ints,
    operands: Ints,
    absorbing: int,
    most_states: int,
    most_edges: int,
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Walks the diagrams in each row of `operands` side by side. A state is a node of each.

    Gives each row's state, the graph of all the states that can be reached in the form of Nodes,
    and the terminals at each of its leaves. If the graph is too large, there are no leaves.
    """
    rows, width = operands.shape
    states = np.empty((most_states + 1) * width, np.int32)
    tested, first_edges = np.empty(most_states, np.int32), np.empty(most_states + 1, np.int32)
    edges, roots = np.empty(most_edges, np.int32), np.empty(rows, np.int32)
    table = np.empty(2 * most_states, np.int32)
    for slot in range(len(table)):
        table[slot] = -1
    count = used = done = leaf_count = 0
    for row in range(rows):
        for column in range(width):
            states[count * width + column] = operands[row, column]
        roots[row] = _state_number(states, count, width, table, absorbing)
        count += roots[row] == count
    while done < count:
        variable, arity = LEAF, 0
        for column in range(width):
            node = states[done * width + column]
            if node >= 0 and variables[node] < variable:
                variable, arity = variables[node], starts[node + 1] - starts[node]
        if count + arity > most_states or used + arity > most_edges:
            return roots, tested, first_edges, edges, np.empty((0, width), np.int32)
        tested[done], first_edges[done] = variable, used
        for value in range(arity):
            for column in range(width):
                node = states[done * width + column]
                if node >= 0 and variables[node] == variable:
                    node = children[starts[node] + value]
                states[count * width + column] = node
            edges[used] = _state_number(states, count, width, table, absorbing)
            count += edges[used] == count
            used += 1
        leaf_count += arity == 0
        done += 1
    first_edges[count] = used
    leaves, leaf = np.empty((leaf_count, width), np.int32), 0
    for state in range(count):
        if tested[state] == LEAF:
            for column in range(width):
                leaves[leaf, column] = states[state * width + column]
            leaf += 1
    return roots, tested[:count], first_edges[: count + 1], edges[:used], leaves


@compiled
def reduce(
    variables: Ints,
    starts: Ints,
    children: Ints,
    count: int,
    roots: Ints,
    tested: Ints,
    first_edges: Ints,
    edges: Ints,
    results: Ints,
    variable_count: int,
) -> int:
    """Turns a product's graph, with a result for each leaf, into diagrams in which no node is
    needless and no two are alike.

    They are written after the first `count` nodes, and `roots` is changed to name them. Returns the
    new count.
    """
    made, next_states = np.empty(len(tested), np.int32), np.empty(len(tested), np.int32)
    first_states, size, leaf = np.empty(variable_count, np.int32), 4, 0
    while size < 2 * len(tested):
        size *= 2
    table = np.empty(size, np.int32)
    for slot in range(size):
        table[slot] = -1
    for variable in range(variable_count):
        first_states[variable] = -1
    for state in range(len(tested)):
        if tested[state] == LEAF:
            made[state] = results[leaf]
            leaf += 1
        else:
            next_states[state], first_states[tested[state]] = first_states[tested[state]], state
    for variable in range(variable_count - 1, -1, -1):
        state = first_states[variable]
        while state >= 0:
            start, arity = starts[count], first_edges[state + 1] - first_edges[state]
            for value in range(arity):
                children[start + value] = made[edges[first_edges[state] + value]]
            if _are_same(children, start, start + 1, arity - 1):
                made[state] = children[start]
            else:
                slot = _hash(children, start, arity, variable) & (size - 1)
                while table[slot] >= 0 and not (
                    variables[table[slot]] == variable
                    and _are_same(children, starts[table[slot]], start, arity)
                ):
                    slot = (slot + 1) & (size - 1)
                if table[slot] < 0:
                    table[slot], variables[count] = count, variable
                    starts[count + 1] = start + arity
                    count += 1
                made[state] = table[slot]
            state = next_states[state]
    for row in range(len(roots)):
        roots[row] = made[roots[row]]
    return count


@compiled
def flow_down(
    variables: Ints,
    starts: Ints,
    children: Ints,
    weights: Floats,
    masses: Floats,
    totals: Floats,
) -> None:
    """Fills in the probability of passing each node, and of reaching each terminal. The last node
    is the root, and `weights` is (variables, values)."""
    masses[-1] = 1.0
    for node in range(len(variables) - 1, -1, -1):
        for value in range(starts[node + 1] - starts[node]):
            child, mass = children[starts[node] + value], masses[node]
            if child >= 0:
                masses[child] += mass * weights[variables[node], value]
            else:
                totals[~child] += mass * weights[variables[node], value]


@compiled
def flow_up(
    variables: Ints,
    starts: Ints,
    children: Ints,
    weights: Floats,
    masses: Floats,
    worths: Floats,
    gradient: Floats,
) -> None:
    """Fills in the gradient, with respect to the weights, of the terminals' expected worth."""
    expected = np.empty(len(variables), np.float64)
    for node in range(len(variables)):
        expected[node] = 0.0
        for value in range(starts[node + 1] - starts[node]):
            child = children[starts[node] + value]
            worth = expected[child] if child >= 0 else worths[~child]
            expected[node] += weights[variables[node], value] * worth
            gradient[variables[node], value] += masses[node] * worth
