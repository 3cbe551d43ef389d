// One episode: the scrubber, the plan, the program, and what was selected.

const MILLISECONDS_A_STEP = 220;

// Every state of every instruction that walks. A report on a run may leave frames out: a moment
// without its own keeps the last one, and is stale.
function momentsOf(episode) {
  const moments = [];
  let frame = 0, steps = 0;
  episode.instructions.forEach((row, index) =>
    (row.poses || []).forEach((number, step) => {
      const [x, y, yaw, own] = episode.poses[number];
      if (own >= 0) frame = own;
      const action = row.actions[step - 1];
      steps += step > 0;
      moments.push({ index, step, steps, x, y, yaw, frame, stale: own < 0, action, score: row.scores[step] });
    }));
  if (moments.length) return moments;
  const [x, y, yaw] = episode.poses[0];
  return [{ index: 0, step: 0, steps: 0, x, y, yaw, frame: 0, stale: false, score: -1 }];
}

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
  const paint = () => canvas.getContext("2d").drawImage(
    image, (shown % columns) * side, Math.floor(shown / columns) * side, side, side, 0, 0, side, side);
  image.addEventListener("load", paint);
  return { node, show(frame) { shown = frame; paint(); return node; } };
}

// The agent's own map, over a faint plan: the last one that was drawn by each moment.
function mapLayer(maps, unit) {
  const node = svg("g");
  const mark = ([label, color, ...points]) => points.length > 2
    ? svg("polygon", { points: points.join(" "), fill: color, "fill-opacity": 0.45, stroke: "#22252c", "stroke-width": 0.7 }, svg("title", {}, label))
    : svg("text", { x: points[0], y: points[1], "font-size": 1.6 * unit, class: "mark" }, label);
  let shown = null;
  return { node, show(steps) {
    const map = maps.findLast((each) => each.steps <= steps);
    if (map === shown) return;
    const [width, height] = (shown = map).size;
    node.replaceChildren(svg("image", { href: map.image, width, height, transform: `matrix(${map.matrix.join(" ")})`, class: "map" }), ...map.marks.map(mark));
  } };
}

function planView(episode, plan, moments, mapped) {
  if (!plan) return { node: null, show() {} };
  const [width, height] = plan.size, unit = Math.max(width, height) / 60;
  const color = (index) => episode.instructions[index].color || "#22252c";
  const line = (index, part, look) => svg("polyline", {
    points: part.filter((m) => m.index === index).map((m) => `${m.x},${m.y}`).join(" "),
    stroke: color(index), "data-instruction": index, ...look,
  });
  const walking = [...new Set(moments.map((m) => m.index))];
  const walked = svg("g");
  const body = svg("polygon", { points: "0,-1.4 0.9,0.9 0,0.4 -0.9,0.9", stroke: "#fff", "stroke-width": 1.5, class: "body" });
  const layer = mapped && mapLayer(episode.maps, unit);
  const node = svg("svg", { class: mapped ? "plan mapped" : "plan", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${mapped ? "The agent's map" : "The floor plan"}, with the path` },
    svg("image", { href: plan.image, width, height, opacity: mapped ? 0.12 : 0.8 }),
    layer && layer.node,
    episode.searches.map((each) => svg("polygon", {
      points: each.outline.join(" "), fill: "none", stroke: color(each.instruction),
      "stroke-width": each.room ? 2 : 4, "stroke-dasharray": each.room && "6 4", "stroke-linejoin": "round",
    })),
    !mapped && walking.map((index) => line(index, moments, { "stroke-width": 3, opacity: 0.5 })),
    walked,
    svg("circle", { cx: moments[0].x, cy: moments[0].y, r: unit / 2, fill: "#fff", stroke: "#22252c", "stroke-width": 2 }),
    body);
  return { node, show(at) {
    const { x, y, yaw, index, steps } = moments[at];
    if (layer) layer.show(steps);
    walked.replaceChildren(...walking.map((each) => line(each, moments.slice(0, at + 1), { "stroke-width": 4 })));
    body.setAttribute("transform", `translate(${x} ${y}) rotate(${-yaw}) scale(${unit})`);
    body.setAttribute("fill", color(index));
  } };
}

function scoreChart(episode, moments, go) {
  const last = Math.max(moments.length - 1, 1);
  const cursor = svg("line", { y1: 0, y2: 100, stroke: "#22252c", "stroke-width": 1.5 });
  const bars = moments.flatMap((m, at) => m.score < 0 ? [] : svg("rect", {
    x: at - 0.4, width: 0.8, y: 100 - Math.max(m.score, 4), height: Math.max(m.score, 4),
    fill: episode.instructions[m.index].color,
  }));
  const follow = (event) => {
    const box = node.getBoundingClientRect();
    if (event.buttons) go(Math.round(((event.clientX - box.left) / box.width) * last));
  };
  const node = svg("svg", {
    class: "scores", viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", role: "img",
    "aria-label": "The SELECT score at each step", pointerdown: follow, pointermove: follow,
  }, svg("svg", { width: last, height: 100 }, bars),
  svg("line", { x1: 0, x2: last, y1: 50, y2: 50, stroke: "#5d6470", "stroke-dasharray": "3 3" }), cursor);
  return { node, show(at) { cursor.setAttribute("x1", at); cursor.setAttribute("x2", at); } };
}

function dot(color) {
  return el("span", { class: "dot", style: `background:${color || "transparent"}` });
}

function programTable(episode, moments, go) {
  const judged = episode.instructions.some((row) => "truth" in row);
  const rows = episode.instructions.map((row, index) => el("tr", {
    class: `opens ${index === episode.failure ? "first-failure" : ""}`,
    style: row.hidden && "display:none",
    click: () => go(Math.max(0, moments.findLastIndex((m) => m.index <= index))),
  },
  el("td", { class: "code" }, dot(row.color), `${index}  ${row.text}`),
  el("td", { "data-label": "module", class: "module" }, row.module),
  el("td", { "data-label": "steps", class: "short" }, row.actions?.length),
  el("td", { "data-label": "value" }, row.value ?? "not run"),
  judged && el("td", { "data-label": "truth" }, row.truth)));
  const node = el("table", { class: "cards program" },
    header(["instruction", "module", "steps", "value", ...(judged ? ["truth"] : [])]), el("tbody", {}, rows));
  return { node, show: (at) => rows.forEach((row, index) => row.classList.toggle("now", index === moments[at].index)) };
}

function selections(episode, image) {
  const figure = (view, caption) => el("figure", {},
    view && frameView(episode.sheet, image, caption, view.box).show(view.frame), el("figcaption", {}, caption));
  return el("div", { class: "pairs" }, episode.searches.map((each) => {
    const row = episode.instructions[each.instruction];
    return el("div", { class: "pair" },
      el("p", { class: "code" }, dot(row.color), `${each.instruction}  ${row.text}`),
      figure(each.selected, each.selected ? `The agent: ${row.value}` : "The agent missed it"),
      figure(each.ideal, each.truth ? `The truth: ${each.truth}${each.ideal ? "" : ", which cannot be seen"}` : "It is no member"));
  }));
}

// `plan` is the house's picture. The node has a `key` method for the page's key presses.
function episodeView(episode, plan, hint) {
  const moments = momentsOf(episode), image = new Image();
  image.src = episode.sheet.image;
  const selects = !episode.result || moments.some((m) => m.score >= 0);
  let now = 0, timer = null;
  const view = frameView(episode.sheet, image, "What the agent sees");
  const parts = [planView(episode, plan, moments), scoreChart(episode, moments, go), programTable(episode, moments, go)];
  if (episode.maps.length) parts.push(planView(episode, plan, moments, true));
  const slider = el("input", { class: "scrubber", type: "range", min: 0, max: moments.length - 1, "aria-label": "Step", input: () => go(+slider.value) });
  const caption = el("output"), play = el("button", { click: toggle }, "Play");

  function go(at) {
    now = Math.max(0, Math.min(moments.length - 1, at));
    const m = moments[now];
    const score = !selects ? "" : m.score < 0 ? "SELECT was not asked" : `SELECT ${(m.score / 100).toFixed(2)}`;
    caption.textContent = `Instruction ${m.index}, step ${m.step}${m.action ? `: ${m.action}` : ""}\n${score}${m.stale ? " (an earlier frame)" : ""}`;
    slider.value = now;
    slider.setAttribute("aria-valuetext", caption.textContent);
    view.show(m.frame).classList.toggle("stale", m.stale);
    parts.forEach((part) => part.show(now));
  }

  function showStep(step) {
    go(step);
    view.node.scrollIntoView({ block: "nearest" });
  }

  function toggle() {
    if (timer === null && now === moments.length - 1) go(0);
    clearInterval(timer);
    const advance = () => (now < moments.length - 1 && node.isConnected ? go(now + 1) : toggle());
    timer = timer === null ? setInterval(advance, MILLISECONDS_A_STEP) : null;
    play.textContent = timer === null ? "Play" : "Pause";
  }

  const ends = moments.flatMap((m, at) => (moments[at + 1]?.index === m.index ? [] : at));
  const keys = {
    ArrowLeft: () => go(now - 1), ArrowRight: () => go(now + 1),
    "[": () => go(ends.findLast((at) => at < now) ?? 0), "]": () => go(ends.find((at) => at > now) ?? now),
  };
  const node = el("article", {},
    el("h1", { tabindex: -1 }, episode.title),
    el("p", { class: "faint" }, episode.about),
    el("p", { class: "result" }, episode.result ?? ["Answer: ", el("b", {}, episode.answer), ". The truth: ", el("b", {}, episode.truth), ". ", badge(episode.outcome)]),
    episode.findings.map((line) => el("p", { class: "finding" }, line)),
    el("div", { class: "stage" },
      el("div", {}, view.node, selects && parts[1].node, slider, el("div", { class: "controls" }, play, caption),
        el("p", { class: "faint" }, selects && "Bars are SELECT scores, which fire above the line. ", "Keys: ← and → a step, [ and ] an instruction."),
        moments.some((m) => m.stale) && hint),
      el("div", {},
        parts[3] && [parts[3].node, el("p", { class: "faint" }, "The agent's map so far. Point at an object for what the agent takes it to be.")],
        parts[0].node, plan && el("p", { class: "faint" }, episode.legend ?? "The path and each true target have their instruction's colour. The ring is the spawn."))),
    episode.dialog?.length > 0 && [el("h2", {}, "The dialog"), el("div", { class: "dialog" },
      episode.dialog.map(([role, text]) => el("p", {}, el("b", {}, `${role}: `), text)))],
    episode.sentences?.length > 0 && [el("h2", {}, "The description"), ...episode.sentences.map(([text, steps]) =>
      el("p", {}, `${text} `, steps.map((step) => el("button", { class: "cited", click: () => showStep(step) }, `step ${step}`))))],
    episode.pictures?.length > 0 && [el("h2", {}, "The chosen pictures"), el("div", { class: "pictures" },
      episode.pictures.map((step) => el("figure", { click: () => showStep(step) },
        frameView(episode.sheet, image, `Step ${step}`).show(moments[step].frame), el("figcaption", {}, `step ${step}`))))],
    el("h2", {}, "The program"), parts[2].node,
    episode.searches.length > 0 && [el("h2", {}, "What was selected, beside the truth"), selections(episode, image)]);
  node.key = (event) => {
    if (!keys[event.key] || event.metaKey || (event.altKey && event.key.length > 1)) return;
    event.preventDefault();
    keys[event.key]();
  };
  go(moments.findLastIndex((m) => m.index <= (episode.failure ?? Infinity)));
  return node;
}

document.addEventListener("keydown", (event) => MAIN.querySelector("article")?.key(event));
if (DATA.episode) MAIN.append(episodeView(DATA.episode, DATA.plan));
