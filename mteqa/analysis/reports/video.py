"""An episode as an animated GIF: the view and the SELECT score, beside the path on the plan."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from mteqa.analysis.reports.overview import makers_in, overview_of
from mteqa.analysis.reports.searches import PALETTE, colors
from mteqa.analysis.scored_trace import ScoredTrace
from mteqa.dsl.program import print_instruction
from mteqa.executor.values import Selection, shown
from mteqa.files.atomic import replacing
from mteqa.worlds.body import ahead
from mteqa.worlds.floorplan import INK, PAPER, font
from mteqa.worlds.rendering.credits import credit_line

_VIEW, _PLAN, _GAP, _LINE = 320, 560, 16, 20
_LISTED = 9
_STEP, _PAUSE, _END = 160, 900, 3000
"""Milliseconds."""
_FAINT, _TRACK = (150, 154, 162), (228, 230, 234)


def write_video(trace: ScoredTrace, path: Path) -> None:
    # One palette for all, so that only what changes from a frame to the next need be stored.
    film = _Film(trace)
    reduced = partial(Image.Image.quantize, palette=film.palette(), dither=Image.Dither.NONE)
    shots = [(reduced(each), time) for each, time in film.shots()]
    (first, *rest), times = [each for each, _ in shots], [time for _, time in shots]
    with replacing(path) as stream:
        first.save(stream, "GIF", save_all=True, append_images=rest, duration=times, loop=0)


class _Film:
    def __init__(self, trace: ScoredTrace) -> None:
        self.trace, self.colors = trace, colors(trace)
        self.overview = overview_of(trace, _PLAN)
        self.plan: Image.Image = (self.overview.plan or Image.new("RGB", (1, 1), PAPER)).copy()
        self.heading = textwrap.wrap(trace.caption.title, 95, max_lines=2)
        self.top = _GAP + 24 * len(self.heading) + 8 * bool(self.heading)
        self.listed = min(len(trace.episode.program.instructions), _LISTED)
        column = _VIEW + 36 + (self.listed + 1) * _LINE + _GAP + 8
        height = self.top + max(column, self.plan.height)
        self.credits = textwrap.wrap(credit_line(makers_in(trace)), 130)
        self.size = max(_VIEW + 80 + self.plan.width, 860), height + _LINE * len(self.credits)

    def palette(self) -> Image.Image:
        views = self.overview.frames(self.trace.states, 48)
        inks = [Image.new("RGB", (48, 48), each) for each in (*PALETTE, _FAINT, _TRACK, INK)]
        samples = [*views, *inks, self.plan.resize((48, 48 * 30), Image.Resampling.NEAREST)]
        pixels = np.concatenate([np.asarray(sample) for sample in samples])
        return Image.fromarray(pixels).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)

    def shots(self) -> Iterator[tuple[Image.Image, int]]:
        trace, draw = self.trace, ImageDraw.Draw(self.plan)
        for index, record in enumerate(trace.records):
            poses = list(map(self.overview.marker, record.states))
            scores = dict(sorted(record.scores))
            for step, view in enumerate(self.overview.frames(record.states, 2 * _VIEW)):
                if step:
                    line = [(x, y) for x, y, _ in poses[step - 1 : step + 1]]
                    draw.line(line, self.colors[index], 4)
                done = step == len(poses) - 1
                time = _END if done and record is trace.records[-1] else _PAUSE if done else _STEP
                yield self._shot(view.reduce(2), poses[step], index, done, scores.get(step)), time

    def _shot(
        self,
        view: Image.Image,
        marker: Sequence[float],
        index: int,
        done: bool,
        score: float | None,
    ) -> Image.Image:
        picture, left = Image.new("RGB", self.size, PAPER), self.size[0] - self.plan.width
        picture.paste(view, (_GAP, self.top))
        picture.paste(self.plan, (left, self.top - 24 * bool(self.heading)))
        draw, color = ImageDraw.Draw(picture), self.colors.get(index, INK)
        for row, line in enumerate(self.heading):
            draw.text((_GAP, _GAP + 24 * row - 4), line, INK, font(18))
        for row, line in enumerate(self.credits, -len(self.credits)):
            draw.text((_GAP, self.size[1] + _LINE * row), line, _FAINT, font(12))
        x, y, yaw = marker
        x, y = x + left, y + self.top - 24 * bool(self.heading)
        tips = [ahead(yaw + turn, reach) for turn, reach in ((0, 13), (140, 10), (-140, 10))]
        draw.polygon([(x + dx, y + dy) for dx, dy in tips], color, PAPER)
        y = self.top + _VIEW + 10
        draw.text((_GAP, y - 2), "SELECT", INK if score is not None else _FAINT, font(13))
        start, width = _GAP + 56, _VIEW - 56
        draw.rectangle((start, y, start + width, y + 11), _TRACK)
        if score:
            draw.rectangle((start, y, start + width * score, y + 11), color)
        draw.line((start + width / 2, y - 2, start + width / 2, y + 13), INK)
        self._listing(draw, y + 26, index, done)
        return picture

    def _listing(self, draw: ImageDraw.ImageDraw, y: int, index: int, done: bool) -> None:
        trace, program = self.trace, self.trace.episode.program
        first = max(0, index + 1 - self.listed)
        for at in range(first, first + self.listed):
            text = print_instruction(program, at)
            if at < index + done and not isinstance(value := trace.records[at].value, Selection):
                text += f"  ->  {shown(value).removeprefix('footprint around ')}"
            ink = _FAINT if at > index else self.colors.get(at, INK)
            draw.text((_GAP + 12, y), textwrap.shorten(text, 54, placeholder="..."), ink, font(14))
            if at == index:
                draw.polygon([(_GAP, y + 4), (_GAP + 7, y + 9), (_GAP, y + 14)], ink)
            y += _LINE
        if done and index == len(trace.records) - 1:
            answer = f"Answer: {shown(trace.answer)}. The truth: {shown(trace.truth)}."
            answer = answer if trace.is_question else trace.verdict
            draw.text((_GAP, y + 4), answer[:46], INK, font(16))
