// A run: its verdict, its blame chart and its tables; or one of its episodes.

const TABLES_OPEN = 2;

function blameChart({ title, rows }, list) {
  const values = rows.flatMap((row) => [row.share, ...(row.interval || [])]);
  const low = Math.min(0, ...values), high = Math.max(0.01, ...values);
  const x = (value) => `${(100 * (value - low)) / (high - low)}%`;
  const rule = (from, to, y1, y2) => svg("line", { x1: x(from), x2: x(to), y1, y2, stroke: INK, "stroke-width": 1.5 });
  const bar = ({ share, interval, suspect }) => svg("svg", { role: "img", "aria-label": suspect },
    svg("rect", { x: x(Math.min(share, 0)), width: x(low + Math.abs(share)), y: 2, height: 18, fill: share < 0 ? "#009e73" : "#e8935c" }),
    rule(0, 0, -3, 25),
    interval ? [rule(...interval, 11, 11), ...interval.map((end) => rule(end, end, 7, 15))] : []);
  function name({ suspect }) {
    if (!DATA.failures.some((row) => row.suspect.includes(suspect))) return el("code", {}, suspect);
    const href = `#${new URLSearchParams({ suspect })}`;
    function follow(event) {
      event.preventDefault();
      history.pushState(null, "", href);
      list.refresh();
      list.reveal();
    }
    return el("a", { href, click: follow }, el("code", {}, suspect));
  }
  return [
    el("h2", {}, title),
    el("div", { class: "chart" }, rows.flatMap((row) => [name(row), bar(row), el("span", { class: "number" }, row.figure)])),
    faint("A bar is what the suspect costs, and its line is a 95% interval. Green is a gain. Choose a suspect to see its episodes."),
  ];
}

function tableView({ title, rows: [names, ...rows], align }, place) {
  const cell = (tag, text, at) => el(tag, { class: align[at] === ">" && "number", "data-label": at > 0 && names[at] }, text);
  const line = (tag, cells) => el("tr", {}, cells.map((text, at) => cell(tag, text, at)));
  const table = el("table", { class: "figures" }, el("thead", {}, line("th", names)), el("tbody", {}, rows.map((row) => line("td", row))));
  return el("details", { open: place < TABLES_OPEN }, el("summary", {}, el("h2", {}, title)), el("div", { class: "wide", tabindex: 0 }, table));
}

function overviewOf(list) {
  const { typical } = DATA;
  return el("div", {},
    el("h1", {}, DATA.title),
    DATA.verdict && el("p", { class: "finding verdict" }, DATA.verdict),
    typical && el("p", {}, el("a", { href: `#${new URLSearchParams({ episode: typical.id })}` }, "Open a typical failure"),
      typical.command && [", or run ", el("code", {}, typical.command)]),
    DATA.blame && blameChart(DATA.blame, list),
    el("div", { class: "notes" }, [DATA.about, ...DATA.notes].map((line) => faint(line))),
    DATA.failures.length > 0 && el("p", {}, el("button", { class: "link", click: list.reveal }, `Go to the list of ${DATA.failures.length} episodes`)),
    DATA.tables.map(tableView),
    glossary(DATA.terms),
    DATA.failures.length ? list.node : el("h2", {}, "Every episode went right, and none by luck."));
}

function originOf(row) {
  const keeping = DATA.is_kept ? "To run it again: " : "To run it again, keep the run with --out RUN, and then: ";
  return el("p", { class: "faint origin" }, "Episode ", el("code", {}, row.id), ". ", keeping, el("code", {}, row.command));
}

function episodePage(id) {
  const row = DATA.failures.find((each) => each.id === id), episode = EPISODES.get(id);
  const matching = matchingFailures(), at = matching.indexOf(row);
  const leadTo = (label, other) => el("button", { disabled: !other, click: () => { location.hash = addressWith({ episode: other.id }); } }, label);
  const bar = el("nav", { class: "bar" }, leadTo("Back to the run", { id: "" }), leadTo("Previous", matching[at - 1]), leadTo("Next", matching[at + 1]));
  if (!row) {
    const why = "It is not in this run, or it went right: the page keeps only the others.";
    return [bar, el("h1", { tabindex: -1 }, `This page has no episode "${id}"`), el("p", {}, why)];
  }
  if (episode) return [bar, episodeView(episode, DATA.plans[episode.plan], originOf(row))];
  return [bar, el("div", {},
    el("h1", { tabindex: -1 }, row.question), el("p", {}, `${row.result} `, badge(row.outcome)),
    row.cause && el("p", {}, `First failure: ${row.cause}.`),
    row.command ? [faint("This page had no room for the episode's frames."), originOf(row)] : faint(`Episode ${row.id} took no walk.`))];
}

function runView() {
  const list = failureList(), overview = overviewOf(list);
  let scrolled = 0, opener = null;

  function route() {
    const id = address().get("episode");
    if (id) {
      if (overview.isConnected) [scrolled, opener] = [scrollY, document.activeElement];
      MAIN.replaceChildren(...episodePage(id));
      MAIN.querySelector("h1").focus();
      scrollTo(0, 0);
      return;
    }
    const hasChanged = list.refresh();
    if (!overview.isConnected) MAIN.replaceChildren(overview);
    if (hasChanged && address().size > 0) return list.reveal();
    scrollTo(0, scrolled);
    opener?.focus({ preventScroll: true });
  }

  addEventListener("hashchange", route);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !overview.isConnected) location.hash = addressWith({ episode: "" });
  });
  route();
}

runView();
