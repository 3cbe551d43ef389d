// A run: the blame chart, the tables, and the failures, each of which opens as an episode.

const ROWS_AT_ONCE = 50, TABLES_OPEN = 2;
const EPISODES = new Map(Object.entries(DATA.episodes));

function blameChart(rows) {
  const values = rows.flatMap((row) => [row.share, ...(row.interval || [])]);
  const low = Math.min(0, ...values), high = Math.max(0.01, ...values);
  const x = (value) => `${(100 * (value - low)) / (high - low)}%`;
  const rule = (from, to, y1, y2) => svg("line", { x1: x(from), x2: x(to), y1, y2, stroke: "#22252c", "stroke-width": 1.5 });
  return el("div", { class: "chart" }, [...rows].sort((a, b) => b.share - a.share).flatMap((row) => [
    el("code", {}, row.slot),
    svg("svg", { role: "img", "aria-label": row.slot },
      svg("rect", { x: x(Math.min(row.share, 0)), width: x(low + Math.abs(row.share)), y: 2, height: 18, fill: row.share < 0 ? "#009e73" : "#e8935c" }),
      rule(0, 0, -3, 25),
      row.interval ? [rule(...row.interval, 11, 11), ...row.interval.map((end) => rule(end, end, 7, 15))] : []),
    el("span", { class: "number" }, (Math.round(1000 * row.share) / 10 + 0).toFixed(1)),
  ]));
}

function tableView({ title, rows: [names, ...rows], align }, place) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell, at) => el(tag, { class: align[at] === ">" && "number" }, cell)));
  return el("details", { open: place < TABLES_OPEN }, el("summary", {}, el("h2", {}, title)), el("div", { class: "wide", tabindex: 0 },
    el("table", {}, el("thead", {}, line("th", names)), el("tbody", {}, rows.map((row) => line("td", row))))));
}

function failureList(open) {
  const menu = (key, all) => el("select", { "aria-label": key, change: refresh },
    el("option", { value: "" }, all),
    [...new Set(DATA.failures.map((row) => row[key]))].filter(Boolean).sort()
      .map((value) => el("option", { value }, value === "lucky" && key === "outcome" ? "right by luck" : value)));
  const menus = { outcome: menu("outcome", "Every outcome"), type: menu("type", "Every type"), cause: menu("cause", "Every cause") };
  const search = el("input", { type: "search", placeholder: "Search", "aria-label": "Search", input: refresh });
  const body = el("tbody"), count = el("p", { class: "faint count", role: "status" });
  const more = el("button", { click: extend }, "Show more");
  const list = { matching: [] };

  function refresh() {
    const words = search.value.toLowerCase().split(/\s+/);
    list.matching = DATA.failures.filter((row) =>
      Object.entries(menus).every(([key, node]) => !node.value || row[key] === node.value) &&
      words.every((word) => `${row.id} ${row.house} ${row.question}`.toLowerCase().includes(word)));
    list.matching.sort((a, b) => (a.outcome === "lucky") - (b.outcome === "lucky") || EPISODES.has(b.id) - EPISODES.has(a.id));
    count.textContent = `${list.matching.length} of ${DATA.failures.length} episodes`;
    body.replaceChildren();
    extend();
  }

  function extend() {
    body.append(...list.matching.slice(body.children.length, body.children.length + ROWS_AT_ONCE).map((row) =>
      el("tr", { class: "opens", click: () => open(row) },
        el("td", {}, el("button", { class: "link" }, row.question)),
        el("td", { class: "short" }, badge(row.outcome)),
        el("td", { class: "short" }, row.cause),
        el("td", { "data-label": "result", class: "answer" }, row.result),
        el("td", { class: "faint" }, row.house))));
    more.hidden = body.children.length === list.matching.length;
  }

  refresh();
  list.nodes = [el("h2", { id: "failures" }, "Failures"), el("div", { class: "filters" }, Object.values(menus), search), count,
    el("table", { class: "cards failures" }, header(["question", "outcome", "first failure", "result", "house"]), body), el("p", {}, more)];
  return list;
}

function replayHint(row, opening) {
  const id = /^[\w:./-]+$/.test(row.id) ? row.id : `'${row.id.replaceAll("'", "'\\''")}'`;
  return el("p", { class: "faint" }, opening, DATA.folder ? " For all of it: " : " For all of it, keep the run with --out RUN, and then: ",
    el("code", {}, `mteqa replay ${DATA.folder ?? "RUN"} --episode ${id} --report episode.html`));
}

function runView() {
  let scrolled = 0, opener = null;
  const open = (row) => { location.hash = `episode=${DATA.failures.indexOf(row)}`; };
  const list = failureList(open);
  const overview = el("div", {},
    el("h1", {}, DATA.title),
    el("p", { class: "faint" }, DATA.about),
    DATA.verdict && el("p", { class: "finding verdict" }, DATA.verdict),
    DATA.notes.map((line) => el("p", { class: "faint" }, line)),
    DATA.failures.length > 0 && el("p", {}, el("a", { href: "#failures" }, `Go to the ${DATA.failures.length} failures and lucky answers`)),
    DATA.blame.length > 0 && [el("h2", {}, "Points lost in each slot, with 95% intervals"), blameChart(DATA.blame)],
    DATA.tables.map(tableView),
    DATA.failures.length ? list.nodes : el("h2", {}, "Every answer is right, and none by luck."));

  function route() {
    const row = DATA.failures[/^#episode=(\d+)$/.exec(location.hash)?.[1]];
    if (!row) {
      if (overview.isConnected) return;
      MAIN.replaceChildren(overview);
      scrollTo(0, scrolled);
      opener?.focus({ preventScroll: true });
      return;
    }
    if (overview.isConnected) [scrolled, opener] = [scrollY, document.activeElement];
    const at = list.matching.indexOf(row), episode = EPISODES.get(row.id);
    const step = (label, other) => el("button", { disabled: !other, click: () => open(other) }, label);
    MAIN.replaceChildren(
      el("nav", { class: "bar" }, el("button", { click: () => { location.hash = "run"; } }, "Back to the run"),
        step("Previous", list.matching[at - 1]), step("Next", list.matching[at + 1])),
      episode ? episodeView(episode, DATA.plans[episode.plan], replayHint(row, "Some frames are left out, to keep this page small."))
        : el("div", {}, el("h1", { tabindex: -1 }, row.question), el("p", {}, `${row.result} `, badge(row.outcome)),
          row.cause && replayHint(row, `First failure: ${row.cause}. This page had no room for the episode.`)));
    MAIN.querySelector("h1").focus();
    scrollTo(0, 0);
  }

  addEventListener("hashchange", route);
  addEventListener("keydown", (event) => { if (event.key === "Escape" && !overview.isConnected) location.hash = "run"; });
  route();
}

runView();
