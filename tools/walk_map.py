"""Draws the mapper's map of a recorded walk, with the objects of which it is surest.

python tools/walk_map.py walk:DIR docs/lounge.png
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import mteqa
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone

LEAST_CHANCE = 45


def map_of(walk):
    trace = mteqa.run('exists(find_all("sofa"))', walk)
    interpreter = Interpreter(trace.origin.language, trace.origin.simulator)
    [memory] = alone(interpreter.start(trace.episode, trace.wiring)).memories.values()
    return memory


def draw(memory, path):
    drawing, (figure, axes) = memory.drawing(), plt.subplots(figsize=(10, 8))
    (left, top), (rows, columns) = drawing.corner, drawing.image.shape[:2]
    extent = left, left + columns * drawing.cell, top + rows * drawing.cell, top
    axes.imshow(drawing.image, extent=extent, alpha=0.45)
    axes.plot(memory.trail[:, 0], memory.trail[:, 1], color="tab:blue", linewidth=0.8)
    marks = [mark for mark in drawing.marks if len(mark.outline) > 1]
    marks = [mark for mark in marks if int(mark.label.split()[-1][:-1]) >= LEAST_CHANCE]
    marks.sort(key=lambda mark: mark.label)
    for number, (outline, label, color) in enumerate(marks, 1):
        paint, name = np.array(color) / 255, f"{number}  {label}"
        axes.fill(*zip(*outline, strict=True), color=paint, ec="black", alpha=0.6, label=name)
        plain = {"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none", "alpha": 0.8}
        axes.text(*np.mean(outline, axis=0), number, ha="center", va="center", size=7, bbox=plain)
    corners = np.concatenate([*(mark.outline for mark in marks), memory.trail[:, :2]])
    low, high = corners.min(axis=0) - 0.6, corners.max(axis=0) + 0.6
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), xlabel="metres")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=7, ncols=2, frameon=False)
    figure.savefig(path, dpi=90, bbox_inches="tight")


if __name__ == "__main__":
    draw(map_of(sys.argv[1]), sys.argv[2])
