"""Clustering by average linkage, which one wrong link cannot make leak."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled, inlined, subroutine

Ints = NDArray[np.int32]
Singles = NDArray[np.float32]


@inlined
def root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@subroutine
def numbered(parents: Ints) -> tuple[Ints, int]:
    """Each node's set, counted from 0, and how many sets there are."""
    labels, count = np.full(len(parents), -1, np.int32), 0
    for node in range(len(parents)):
        top = root(parents, node)
        if labels[top] < 0:
            labels[top] = count
            count += 1
        labels[node] = labels[top]
    return labels, count


@compiled
def merge(
    count: int, pairs: Ints, scores: Singles, weights: Singles, sure: float
) -> tuple[Ints, int]:
    """Join clusters, the best first, while the weighted mean score between two is positive.

    `pairs` is (links, 2). A link whose score is over `sure` is joined without more ado.
    """
    parents = np.arange(count).astype(np.int32)
    for link in range(len(pairs)):
        if scores[link] > sure and weights[link] > 0:
            parents[root(parents, pairs[link, 0])] = root(parents, pairs[link, 1])
    first, count = numbered(parents)
    totals, amounts = np.zeros((count, count), np.float32), np.zeros((count, count), np.float32)
    ends, links = np.empty((len(pairs), 2), np.int32), 0
    for link in range(len(pairs)):
        a, b = first[pairs[link, 0]], first[pairs[link, 1]]
        if a != b and weights[link] > 0:
            if amounts[a, b] == 0:
                ends[links, 0], ends[links, 1] = a, b
                links += 1
            totals[a, b] = totals[b, a] = totals[a, b] + scores[link] * weights[link]
            amounts[a, b] = amounts[b, a] = amounts[a, b] + weights[link]
    parents = np.arange(count).astype(np.int32)
    while True:
        best, kept, gone = 0.0, -1, -1
        for link in range(links):
            a, b = ends[link, 0], ends[link, 1]
            if a != b and totals[a, b] > best * amounts[a, b]:
                best, kept, gone = totals[a, b] / amounts[a, b], a, b
        if kept < 0:
            break
        parents[gone] = kept
        for other in range(count):
            totals[kept, other] = totals[other, kept] = totals[kept, other] + totals[gone, other]
            amounts[kept, other] += amounts[gone, other]
            amounts[other, kept] = amounts[kept, other]
        for link in range(links):
            for end in range(2):
                if ends[link, end] == gone:
                    ends[link, end] = kept
    second, count = numbered(parents)
    for node in range(len(first)):
        first[node] = second[first[node]]
    return first, count
