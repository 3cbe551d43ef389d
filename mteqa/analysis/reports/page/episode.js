// One episode: its frames beside its program, its plan, and what was said and selected.

const MILLISECONDS_A_STEP = 220;

// The frame, with what moves it. `followers` are told of each move.
function player(episode, moments, image) {
  const view = frameView(episode.sheet, image, "What the agent sees");
  const selects = moments.some((moment) => moment.score >= 0), chart = scoreChart(episode, moments, go);
  const slider = el("input", { class: "scrubber", type: "range", min: 0, max: moments.length - 1, "aria-label": "Step", input: () => go(+slider.value) });
  const caption = el("output"), play = el("button", { click: toggle }, "Play");
  const node = el("div", { class: "player" }, view.node, selects && chart.node, slider, el("div", { class: "controls" }, play, caption));
  const followers = [chart];
  let now = 0, timer = null;

  function go(at) {
    now = Math.max(0, Math.min(moments.length - 1, at));
    const { step, index, action, score, stale, frame } = moments[now];
    const select = !selects ? "" : score < 0 ? "SELECT was not asked" : `SELECT ${(score / 100).toFixed(2)}`;
    const place = `Step ${step} of ${moments.at(-1).step}, instruction ${index}${action ? `: ${action}` : ""}`;
    caption.textContent = `${place}\n${select}${stale ? " (an earlier frame)" : ""}`;
    slider.value = now;
    slider.setAttribute("aria-valuetext", caption.textContent);
    view.show(frame).classList.toggle("stale", stale);
    followers.forEach((follower) => follower.show(now));
  }

  function toggle() {
    if (timer === null && now === moments.length - 1) go(0);
    clearInterval(timer);
    const advance = () => (now < moments.length - 1 && node.isConnected ? go(now + 1) : toggle());
    timer = timer === null ? setInterval(advance, MILLISECONDS_A_STEP) : null;
    play.textContent = timer === null ? "Play" : "Pause";
  }

  function reveal(at) {
    go(at);
    view.node.scrollIntoView({ block: "nearest" });
  }

  const ends = moments.flatMap((moment, at) => (moments[at + 1]?.index === moment.index ? [] : at));
  return {
    node, followers, go,
    showStep: (step) => reveal(moments.findIndex((moment) => moment.step === step)),
    showInstruction: (index) => reveal(moments.findLastIndex((moment) => moment.index <= index)),
    keys: {
      ArrowLeft: () => go(now - 1),
      ArrowRight: () => go(now + 1),
      "[": () => go(ends.findLast((at) => at < now) ?? 0),
      "]": () => go(ends.find((at) => at > now) ?? now),
    },
  };
}

function stepButton(step, controls) {
  return el("button", { class: "cited", click: () => controls.showStep(step) }, `step ${step}`);
}

function programList(episode, moments, controls) {
  const labelled = (label, text) => text && el("span", { class: label }, el("span", { class: "faint" }, `${label}: `), text);
  const items = episode.instructions.map((row, index) => el("li", {
    class: index === episode.failure && "first-failure", hidden: row.hidden, click: () => controls.showInstruction(index),
  },
  el("div", { class: "call" },
    el("button", { class: "link code" }, dot(row.color), `${index}  ${row.text}`),
    el("span", { class: "faint" }, [row.module, row.steps].filter(Boolean).join(", "))),
  el("div", { class: "values" }, labelled("value", row.value ?? "not run"), labelled("truth", row.truth))));
  return {
    node: el("ol", { class: "program", "aria-label": "The program" }, items),
    show: (at) => items.forEach((item, index) => item.classList.toggle("now", index === moments[at].index)),
  };
}

function selections(episode, image) {
  const figure = (view, caption) => el("figure", {},
    view && frameView(episode.sheet, image, caption, view.box).show(view.frame), el("figcaption", {}, caption));
  return el("div", { class: "pairs" }, episode.searches.map((search) => {
    const row = episode.instructions[search.instruction];
    return el("div", { class: "pair" },
      el("p", { class: "code" }, dot(row.color), `${search.instruction}  ${row.text}`),
      figure(search.selected, search.selected ? `What the agent selected, at step ${search.step}` : "The agent missed it"),
      figure(search.ideal, search.truth));
  }));
}

function dialogView(episode, controls) {
  return el("div", { class: "dialog" }, episode.dialog.map(({ who, words, step }) =>
    el("p", {}, stepButton(step, controls), el("b", {}, `${who}: `), words)));
}

function exchangesView(episode, controls) {
  const items = episode.exchanges.map(({ slot, step, prompt, pictures, reply, rejected, cached }) =>
    el("details", { class: "exchange", open: episode.exchanges.length <= 8 },
      el("summary", {}, stepButton(step, controls), el("b", {}, `${slot}: `), String(reply).slice(0, 80), cached && el("span", { class: "faint" }, " (cached)")),
      el("div", { class: "shown" }, pictures.map((src, at) => el("img", { src, alt: `Picture ${at + 1}`, loading: "lazy" }))),
      el("pre", {}, prompt),
      el("pre", { class: "reply" }, reply),
      rejected ? el("p", { class: "finding" }, `Not used: ${rejected}.`) : null));
  return el("div", {}, items, episode.more_exchanges > 0 && faint(`${episode.more_exchanges} more are left out, to keep this page small. A replay has them all.`));
}

function sharesView(episode) {
  const rows = episode.shares.flatMap(([answer, chance]) =>
    [el("span", {}, answer), el("meter", { value: chance, "aria-label": answer }), el("span", { class: "number" }, `${Math.round(100 * chance)}%`)]);
  return el("div", {}, el("div", { class: "shares" }, rows), episode.dependences ? faint(episode.dependences) : null);
}

function descriptionView(episode, controls) {
  return el("div", { class: "description" }, episode.sentences.map(({ text, frames, false_claims: wrong = [] }) =>
    el("p", { class: wrong.length > 0 && "false" }, `${text} `, frames.map((step) => stepButton(step, controls)),
      wrong.length > 0 && el("mark", {}, `Not true: ${wrong.join("; ")}`))));
}

function picturesView(episode, moments, image, controls) {
  return el("div", { class: "pictures" }, episode.pictures.map((step) => {
    const { frame } = moments.find((moment) => moment.step === step);
    const picture = frameView(episode.sheet, image, `Step ${step}`).show(frame);
    return el("figure", { click: () => controls.showStep(step) }, picture, el("figcaption", {}, stepButton(step, controls)));
  }));
}

function resultLine(episode) {
  if (episode.result) return episode.result;
  const truth = episode.outcome === "scored" ? "The truth is not known." : ["The truth: ", el("b", {}, episode.truth), ". ", badge(episode.outcome)];
  return ["Answer: ", el("b", {}, episode.answer), ". ", truth].flat();
}

// `plan` is the house's picture, if it has one, and `origin` says where the episode is kept.
// The node has a `key` method for the page's key presses.
function episodeView(episode, plan, origin) {
  const moments = momentsOf(episode), image = new Image();
  image.src = episode.sheet.image;
  const controls = player(episode, moments, image);
  const program = programList(episode, moments, controls);
  const path = plan && planView(episode, plan, moments);
  const map = plan && episode.maps.length > 0 && mapView(episode, plan, moments);
  controls.followers.push(...[program, path, map].filter(Boolean));
  const section = (title, items, view) => items.length > 0 && [el("h2", {}, title), view()];
  const node = el("article", {},
    el("h1", { tabindex: -1 }, episode.title),
    faint(episode.about),
    origin,
    el("p", { class: "result" }, resultLine(episode)),
    episode.findings.map((line) => el("p", { class: "finding" }, line)),
    el("div", { class: "stage" },
      controls.node,
      el("div", {},
        section("The dialog", episode.dialog, () => dialogView(episode, controls)),
        section("The description", episode.sentences, () => descriptionView(episode, controls)),
        section("How likely each answer is", episode.shares, () => sharesView(episode)),
        el("h2", {}, "The program"), program.node,
        faint("Choose an instruction to see where it ended. Keys: ← and → a step, [ and ] an instruction."),
        moments.some((moment) => moment.stale) && faint("Some frames are left out, to keep this page small. A replay has them all."),
        el("div", { class: "plans" }, map && map.node, path && el("figure", {}, path.node, el("figcaption", {}, episode.legend))))),
    section("The chosen pictures", episode.pictures, () => picturesView(episode, moments, image, controls)),
    section("What was selected, beside the truth", episode.searches, () => selections(episode, image)),
    section("What the model was asked", episode.exchanges, () => exchangesView(episode, controls)),
    episode.credits && faint(episode.credits),
    glossary(DATA.episode_terms));
  node.key = (event) => {
    const move = controls.keys[event.key];
    if (!move || event.metaKey || (event.altKey && event.key.length > 1)) return;
    event.preventDefault();
    move();
  };
  controls.go(moments.findLastIndex((moment) => moment.index <= (episode.failure ?? Infinity)));
  return node;
}

document.addEventListener("keydown", (event) => MAIN.querySelector("article")?.key(event));
if (DATA.episode) MAIN.append(episodeView(DATA.episode, DATA.plan));
