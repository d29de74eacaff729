"use strict";
// Names reach the page only as text nodes, never as markup.
const content = JSON.parse(document.getElementById("content").textContent);
const PAGE_ROWS = 25;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const chips = (names, ifNone) => (names.length ? names.flatMap((name) => [element("span", "chip", name), " "]) : [element("em", "", ifNone)]);
const fixed = (value, digits) => value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

// A number that is not exactly 0 or 1 is never shown as such; views/numbers.py has the same rule.
function apart(value, unit, digits) {
  const isApart = (places) => ![0, unit].includes(Number((value * unit).toFixed(places)));
  if (value === 0 || value === 1 || isApart(digits)) return fixed(value * unit, digits);
  if (Math.abs(value) < 0.5) return String(Number((value * unit).toPrecision(2)));
  const more = [digits + 1, digits + 2].find(isApart);
  if (more) return fixed(value * unit, more);
  return value < 1 ? `>${fixed(unit - 10 ** -digits, digits)}` : String(value * unit);
}
const decimal = (digits) => (value) => (Number(value) === Infinity ? "∞" : apart(Number(value), 1, digits));
const percent = (value) => `${apart(value, 100, 1)}%`;
const range = (low, high, show, step) => `between ${show(Math.floor(low / step) * step)} and ${show(Math.ceil(high / step) * step)}`;

const COLUMNS = {
  premise: { title: "If", ifNone: "always" },
  conclusion: { title: "Then", ifNone: "never together" },
  intent: { title: "Attributes in common", ifNone: "none" },
  count: { title: "Objects", show: decimal(0) },
  support: { title: "Support", show: percent },
  confidence: { title: "Confidence", show: percent },
  lift: { title: "Lift", show: decimal(2) },
  stability: { title: "Stability", show: percent, step: 0.001 },
  log_stability: { title: "Log-stability", show: decimal(2), step: 0.01 },
  delta: { title: "Δ", show: decimal(0) },
};

function setUpTable({ kind, shown, cells }) {
  const section = document.getElementById(kind);
  const keys = Object.keys(COLUMNS).filter((key) => key in cells);
  const names = (key, row) => cells[key][row].map((place) => content.attributes[place]);
  const text = (key, row) => names(key, row).join(" ") || COLUMNS[key].ifNone;
  const value = (key, row) => Number(cells[key][row] ?? cells[`${key}_lower`]?.[row] ?? -1);
  const rows = Array.from({ length: shown }, (_, row) => row);
  const texts = rows.map((row) => keys.filter((key) => !COLUMNS[key].show).map((key) => text(key, row)).join(" ").toLowerCase());
  const search = section.querySelector("input");
  const more = section.querySelector(".more");
  let limit = PAGE_ROWS;

  function cell(key, row) {
    const { show, ifNone, step } = COLUMNS[key];
    if (!show) return element("td", "", ...chips(names(key, row), ifNone));
    if (cells[key][row] !== null) return element("td", "number", show(cells[key][row]));
    return element("td", "number", step ? range(cells[`${key}_lower`][row], cells[`${key}_upper`][row], show, step) : "");
  }

  function refresh() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = rows.filter((row) => words.every((word) => texts[row].includes(word)));
    const visible = found.slice(0, limit);
    section.querySelector("tbody").replaceChildren(...visible.map((row) => element("tr", "", ...keys.map((key) => cell(key, row)))));
    section.querySelector(".tally").textContent = `Showing ${decimal(0)(visible.length)} of ${decimal(0)(found.length)}`;
    more.hidden = found.length <= limit;
  }

  function heading(key) {
    const { title, show } = COLUMNS[key];
    const head = element("th", show ? "number" : "", element("button", "", title));
    head.firstChild.addEventListener("click", () => {
      const present = head.getAttribute("aria-sort");
      const descending = present ? present === "ascending" : Boolean(show);
      const compare = show ? (a, b) => value(key, a) - value(key, b) || 0 : (a, b) => text(key, a).localeCompare(text(key, b));
      for (const other of head.parentNode.children) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", descending ? "descending" : "ascending");
      rows.sort((a, b) => (descending ? -1 : 1) * compare(a, b) || a - b);
      refresh();
    });
    return head;
  }

  section.querySelector("thead").append(element("tr", "", ...keys.map(heading)));
  search.addEventListener("input", () => { limit = PAGE_ROWS; refresh(); });
  more.addEventListener("click", () => { limit *= 4; refresh(); });
  refresh();
}

function reachable(start, from, to) {
  const found = new Set([start]);
  for (const node of found) for (const edge of content.edges) if (edge[from] === node) found.add(edge[to]);
  return found;
}

function describe({ intent, count, objects, keys, generators, exact, bounds }) {
  const [lower, upper, logLower, logUpper] = bounds;
  const list = (sets, show) => element("ul", "", ...sets.map((names) => element("li", "", ...show(names))));
  const part = (title, meaning, body) => [element("h3", "", title), element("small", "", meaning), body];
  const stability = exact
    ? `${percent(lower)} (log-stability ${decimal(2)(logLower)})`
    : `${range(lower, upper, percent, 0.001)} (log-stability ${range(logLower, logUpper, decimal(2), 0.01)})`;
  document.getElementById("details").replaceChildren(
    ...part("Attributes", "What all its objects have.", element("p", "", ...chips(intent, "none"))),
    ...part(`Objects: ${decimal(0)(count)}`, objects.length < count ? `The first ${objects.length}.` : "", element("p", "", objects.join(", "))),
    ...part("Stability", "The chance that a random half of its objects would still show it.", element("p", "", stability)),
    ...part("Attribute generators", "Some smallest sets of attributes that pick out the group.", list(keys, (names) => chips(names, "none needed"))),
    ...part("Object generators", "Some smallest sets of objects with just this in common.", list(generators, (names) => [names.join(", ") || "none needed"])),
  );
}

function setUpConcepts(svg) {
  const parts = [...svg.querySelectorAll("[id^=node-], [id^=label-], [id^=text-]")].filter((part) => /^\w+-\d/.test(part.id));
  function choose(node) {
    const [above, below] = node === null ? [null, null] : [reachable(node, 1, 0), reachable(node, 0, 1)];
    const related = (...nodes) => node === null || [above, below].some((side) => nodes.every((each) => side.has(each)));
    for (const part of parts) {
      part.classList.toggle("dim", !related(Number(part.dataset.node)));
      part.classList.toggle("chosen", part.id === `node-${node}`);
    }
    for (const [upper, lower] of content.edges) {
      const edge = svg.getElementById(`edge-${upper}-${lower}`);
      edge.classList.toggle("dim", !related(upper, lower));
      edge.classList.toggle("lit", node !== null && related(upper, lower));
    }
    if (node !== null) describe(content.nodes[node]);
  }
  for (const part of parts) part.dataset.node = part.id.split("-")[1];
  content.nodes.forEach(({ intent }, node) => {
    const disc = svg.getElementById(`node-${node}`);
    disc.setAttribute("tabindex", "0");
    disc.setAttribute("role", "button");
    disc.setAttribute("aria-label", intent.join(", ") || "All objects");
  });
  const nodeOf = (event) => (event.target.closest("[data-node]") ? Number(event.target.closest("[data-node]").dataset.node) : null);
  svg.addEventListener("click", (event) => svg.dataset.dragged || choose(nodeOf(event)));
  svg.addEventListener("keydown", (event) => {
    if (!["Enter", " ", "Escape"].includes(event.key)) return;
    event.preventDefault();
    choose(event.key === "Escape" ? null : nodeOf(event));
  });
  describe(content.nodes[0]);
}

function setUpPanAndZoom(canvas, svg) {
  const view = svg.viewBox.baseVal;
  const whole = { x: view.x, y: view.y, width: view.width, height: view.height };
  const pointOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  const pan = (x, y) => Object.assign(view, { x: view.x + x, y: view.y + y });
  function zoom(factor, about = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
    if (!factor) return Object.assign(view, whole);
    pan((about.x - view.x) * (1 - factor), (about.y - view.y) * (1 - factor));
    return Object.assign(view, { width: view.width * factor, height: view.height * factor });
  }
  let grip = null;
  canvas.addEventListener("pointerdown", (event) => { grip = pointOf(event); delete svg.dataset.dragged; });
  canvas.addEventListener("pointermove", (event) => {
    if (!grip || !event.buttons) return;
    const [x, y] = [grip.x - pointOf(event).x, grip.y - pointOf(event).y];
    if (Math.hypot(x, y) > view.width / 200) svg.dataset.dragged = "yes";
    if (svg.dataset.dragged) pan(x, y);
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !canvas.contains(document.activeElement)) return; // else the page could not scroll past
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.15 : 1 / 1.15, pointOf(event));
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    const step = view.width / 12;
    const action = {
      ArrowLeft: () => pan(-step, 0), ArrowRight: () => pan(step, 0), ArrowUp: () => pan(0, -step), ArrowDown: () => pan(0, step),
      "+": () => zoom(0.8), "=": () => zoom(0.8), "-": () => zoom(1.25), 0: () => zoom(0),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  for (const button of document.querySelectorAll("[data-zoom]")) button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
}

const canvas = document.getElementById("canvas");
content.tables.forEach(setUpTable);
setUpConcepts(canvas.querySelector("svg"));
setUpPanAndZoom(canvas, canvas.querySelector("svg"));
