// The views that follow the scrubber. Each has a `node`, and a method `show(at)` for a moment's number.

const INK = "#22252c";

// Every state of every instruction that walks. `step` counts the whole episode's actions.
// A report on a run may leave frames out: a moment without its own keeps the last one, and is stale.
function momentsOf(episode) {
  const moments = [];
  let frame = 0, step = 0;
  episode.instructions.forEach((row, index) => (row.poses || []).forEach((number, taken) => {
    const [x, y, yaw, ownFrame] = episode.poses[number];
    if (ownFrame >= 0) frame = ownFrame;
    if (taken > 0) step += 1;
    const action = row.actions[taken - 1], score = row.scores[taken];
    moments.push({ index, step, x, y, yaw, frame, stale: ownFrame < 0, action, score });
  }));
  if (moments.length) return moments;
  const [x, y, yaw] = episode.poses[0];
  return [{ index: 0, step: 0, x, y, yaw, frame: 0, stale: false, score: -1 }];
}

// One frame of the episode's sheet. `box` marks an object in it, in hundredths of its side.
function frameView(sheet, image, label, box) {
  const { side, columns } = sheet;
  const canvas = el("canvas", { width: side, height: side, role: "img", "aria-label": label });
  const node = el("div", { class: "view" }, canvas);
  if (box) {
    const [left, top, right, bottom] = box;
    const style = `left:${left}%;top:${top}%;width:${right - left}%;height:${bottom - top}%`;
    node.append(el("div", { class: "box", style }));
  }
  let shown = 0;
  function paint() {
    const left = (shown % columns) * side, top = Math.floor(shown / columns) * side;
    canvas.getContext("2d").drawImage(image, left, top, side, side, 0, 0, side, side);
  }
  image.addEventListener("load", paint);
  return { node, show(frame) { shown = frame; paint(); return node; } };
}

function pathLine(episode, moments, index, look) {
  const points = moments.filter((moment) => moment.index === index).map(({ x, y }) => `${x},${y}`);
  const stroke = episode.instructions[index].color || INK;
  return svg("polyline", { points: points.join(" "), stroke, "data-instruction": index, ...look });
}

// The path so far, over the floor plan. With `underlay`, the plan is faint and that lies on it.
function planView(episode, plan, moments, underlay) {
  const [width, height] = plan.size, unit = Math.max(width, height) / 60;
  const color = (index) => episode.instructions[index].color || INK;
  const walking = [...new Set(moments.map((moment) => moment.index))];
  const targets = episode.searches.map((search) => svg("polygon", {
    points: search.outline.join(" "), fill: "none", stroke: color(search.instruction),
    "stroke-width": search.room ? 2 : 4, "stroke-dasharray": search.room && "6 4", "stroke-linejoin": "round",
  }));
  const wholePath = underlay ? [] : walking.map((index) => pathLine(episode, moments, index, { "stroke-width": 3, opacity: 0.5 }));
  const walked = svg("g");
  const spawn = svg("circle", { cx: moments[0].x, cy: moments[0].y, r: unit / 2, fill: "#fff", stroke: INK, "stroke-width": 2 });
  const body = svg("polygon", { points: "0,-1.4 0.9,0.9 0,0.4 -0.9,0.9", stroke: "#fff", "stroke-width": 1.5, class: "body" });
  const node = svg("svg", {
    class: underlay ? "plan mapped" : "plan", viewBox: `0 0 ${width} ${height}`, role: "img",
    "aria-label": `${underlay ? "The agent's map" : "The floor plan"}, with the path`,
  }, svg("image", { href: plan.image, width, height, opacity: underlay ? 0.12 : 0.8 }), underlay, targets, wholePath, walked, spawn, body);
  return { node, show(at) {
    const { x, y, yaw, index } = moments[at], sofar = moments.slice(0, at + 1);
    walked.replaceChildren(...walking.map((each) => pathLine(episode, sofar, each, { "stroke-width": 4 })));
    body.setAttribute("transform", `translate(${x} ${y}) rotate(${-yaw}) scale(${unit})`);
    body.setAttribute("fill", color(index));
  } };
}

function mapMark([label, color, ...points], unit) {
  if (points.length === 2) return svg("text", { x: points[0], y: points[1], "font-size": 1.6 * unit, class: "mark" }, label);
  const look = { fill: color, "fill-opacity": 0.45, stroke: INK, "stroke-width": 0.7 };
  return svg("polygon", { points: points.join(" "), ...look }, svg("title", {}, label));
}

// The agent's own map. A page holds only some of its versions, so the caption says which this is.
function mapView(episode, plan, moments) {
  const layer = svg("g"), age = el("b"), unit = Math.max(...plan.size) / 60;
  const path = planView(episode, plan, moments, layer);
  const caption = el("figcaption", {}, age, " Point at an object for what the agent takes it to be, and how surely.");
  let shown = null;
  return { node: el("figure", {}, path.node, caption), show(at) {
    const { step } = moments[at], map = episode.maps.findLast((each) => each.steps <= step);
    const isOld = map.steps < step;
    age.textContent = isOld ? `The agent's map as it was at step ${map.steps}, and not now at step ${step}.` : `The agent's map at step ${step}.`;
    layer.setAttribute("opacity", step - map.steps > 10 ? 0.5 : 1);
    path.show(at);
    if (map === shown) return;
    shown = map;
    const [width, height] = map.size, transform = `matrix(${map.matrix.join(" ")})`;
    layer.replaceChildren(svg("image", { href: map.image, width, height, transform, class: "map" }), ...map.marks.map((mark) => mapMark(mark, unit)));
  } };
}

function scoreChart(episode, moments, go) {
  const last = Math.max(moments.length - 1, 1);
  const cursor = svg("line", { y1: 0, y2: 100, stroke: INK, "stroke-width": 1.5 });
  const threshold = svg("line", { x1: 0, x2: last, y1: 50, y2: 50, stroke: "#5d6470", "stroke-dasharray": "3 3" });
  const bars = moments.flatMap(({ score, index }, at) => {
    const height = Math.max(score, 4), fill = episode.instructions[index].color;
    return score < 0 ? [] : svg("rect", { x: at - 0.4, width: 0.8, y: 100 - height, height, fill });
  });
  function follow(event) {
    const box = node.getBoundingClientRect();
    if (event.buttons) go(Math.round(((event.clientX - box.left) / box.width) * last));
  }
  const node = svg("svg", {
    class: "scores", viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", role: "img",
    "aria-label": "The SELECT score at each step", pointerdown: follow, pointermove: follow,
  }, svg("svg", { width: last, height: 100 }, bars), threshold, cursor);
  return { node, show(at) { cursor.setAttribute("x1", at); cursor.setAttribute("x2", at); } };
}
