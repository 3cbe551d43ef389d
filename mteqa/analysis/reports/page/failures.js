// The list of a run's episodes that were not plainly right, with its filters.

const ROWS_AT_ONCE = 50;
const EPISODES = new Map(Object.entries(DATA.episodes));
const MENUS = { suspect: "Every suspect", outcome: "Every outcome", type: "Every type", cause: "Every first failure" };

// Those that pass the address's filters. The lucky ones, and those without pictures, come last.
function matchingFailures() {
  const keys = address(), words = (keys.get("search") ?? "").toLowerCase().split(/\s+/);
  const passes = (row, key) => !keys.get(key) || [row[key]].flat().includes(keys.get(key));
  const mentions = (row, word) => `${row.id} ${row.house} ${row.question}`.toLowerCase().includes(word);
  const rank = (row) => 2 * (row.outcome === "lucky") + !EPISODES.has(row.id);
  return DATA.failures
    .filter((row) => Object.keys(MENUS).every((key) => passes(row, key)) && words.every((word) => mentions(row, word)))
    .sort((a, b) => rank(a) - rank(b));
}

function failureRow(row, columns) {
  const link = el("a", { href: addressWith({ episode: row.id }) }, row.question);
  const open = (event) => { if (event.target !== link) link.click(); };
  return el("tr", { class: "opens", click: open },
    el("td", {}, link),
    el("td", { class: "short" }, badge(row.outcome)),
    columns.includes("first failure") && el("td", { class: "short" }, row.cause),
    columns.includes("blamed on") && el("td", { "data-label": "blamed on" }, row.suspect.join(", ")),
    el("td", { "data-label": "result", class: "answer" }, row.result),
    el("td", { class: "faint" }, row.id));
}

function failureList() {
  const choices = (key) => [...new Set(DATA.failures.flatMap((row) => row[key]))].filter(Boolean).sort();
  const inputs = { search: el("input", { type: "search", placeholder: "Search", "aria-label": "Search", input: filter }) };
  for (const [key, all] of Object.entries(MENUS)) {
    const options = choices(key).map((value) => el("option", { value }, key === "outcome" && value === "lucky" ? "right by luck" : value));
    inputs[key] = el("select", { "aria-label": key, change: filter, hidden: !options.length }, el("option", { value: "" }, all), options);
  }
  const columns = ["question", "outcome", !inputs.cause.hidden && "first failure", !inputs.suspect.hidden && "blamed on", "result", "id"].filter(Boolean);
  const body = el("tbody"), count = el("p", { class: "faint count", role: "status" });
  const more = el("button", { click: extend }, "Show more");
  let matching = [], shownFor = null;

  function filter() {
    history.replaceState(null, "", addressWith(Object.fromEntries(Object.entries(inputs).map(([key, input]) => [key, input.value]))));
    refresh();
  }

  // Returns whether the filters have changed.
  function refresh() {
    const filters = addressWith({ episode: "" });
    if (filters === shownFor) return false;
    shownFor = filters;
    for (const [key, input] of Object.entries(inputs)) input.value = address().get(key) ?? "";
    matching = matchingFailures();
    count.textContent = `${matching.length} of ${DATA.failures.length} episodes`;
    body.replaceChildren();
    extend();
    return true;
  }

  function extend() {
    const shown = body.children.length;
    body.append(...matching.slice(shown, shown + ROWS_AT_ONCE).map((row) => failureRow(row, columns)));
    more.hidden = body.children.length === matching.length;
  }

  const node = el("section", {},
    el("h2", { id: "failures", tabindex: -1 }, DATA.list_title),
    el("div", { class: "filters" }, Object.values(inputs)), count,
    el("table", { class: "cards failures" }, header(columns), body), el("p", {}, more));
  return { node, refresh, reveal() { node.scrollIntoView(); node.firstChild.focus(); } };
}
