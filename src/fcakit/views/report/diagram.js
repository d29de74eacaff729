// Choosing, dragging and saving in the line diagram.

const { nodes, edges } = JSON.parse(document.getElementById("content").textContent);
const canvas = document.getElementById("canvas"), svg = canvas.querySelector("svg"), panel = document.getElementById("details");
const LEAST_RISE = 14, WIDTH = svg.viewBox.baseVal.width;

nodes.forEach((node, number) => {
  node.circle = svg.getElementById(`node-${number}`);
  node.parts = [node.circle, ...svg.querySelectorAll(`[id^="label-${number}-"], [id^="text-${number}-"]`)];
  node.uppers = edges.filter(([, lower]) => lower === number).map(([upper]) => nodes[upper]);
  node.lowers = edges.filter(([upper]) => upper === number).map(([, lower]) => nodes[lower]);
  const box = node.circle.getBBox();
  node.x = node.homeX = box.x + box.width / 2;
  node.y = node.homeY = box.y + box.height / 2;
});
const lines = edges.map(([upper, lower]) => ({ ends: [nodes[upper], nodes[lower]], group: svg.getElementById(`edge-${upper}-${lower}`) }));

function element(tag, ...content) {
  const made = document.createElement(tag);
  made.append(...content);
  return made;
}

function describe(node) {
  const chips = (names) => (names.length ? names.flatMap((name) => [element("i", name), " "]) : ["Nothing"]);
  const more = (number) => (number > 0 ? ` and ${number.toLocaleString("en")} more` : "");
  return [
    element("h3", "In common"), element("p", ...chips(node.intent), more(node.more)),
    element("h3", `Rows: ${node.count.toLocaleString("en")}`), element("p", node.objects.join(", "), more(node.count - node.objects.length)),
    element("h3", "Stability"), element("p", node.stability),
    element("h3", "Some ways to pick out just these rows"), element("ul", ...node.keys.map((key) => element("li", ...chips(key)))),
  ];
}

function reached(node, direction) {
  const found = new Set([node]);
  for (const each of found) each[direction].forEach((next) => found.add(next));
  return found;
}

function choose(node) {
  const lit = new Set(node ? [...reached(node, "uppers"), ...reached(node, "lowers")] : nodes);
  for (const each of nodes) {
    each.parts.forEach((part) => part.classList.toggle("dim", !lit.has(each)));
    each.circle.classList.toggle("chosen", each === node);
  }
  for (const { ends, group } of lines) group.classList.toggle("dim", !ends.every((end) => lit.has(end)));
  panel.replaceChildren(...(node ? describe(node) : [element("p", "Choose a circle to see its concept, or drag it. Arrow keys lead to its neighbours.")]));
  panel.scrollTop = 0;
}

function move(node, x, y) {
  const top = Math.max(8, ...node.uppers.map((each) => each.y + LEAST_RISE));
  const bottom = Math.min(svg.viewBox.baseVal.height - 8, ...node.lowers.map((each) => each.y - LEAST_RISE));
  node.x = Math.min(Math.max(x, 8), WIDTH - 8);
  if (top <= bottom) node.y = Math.min(Math.max(y, top), bottom);
  for (const part of node.parts) part.setAttribute("transform", `translate(${node.x - node.homeX} ${node.y - node.homeY})`);
  for (const { ends, group } of lines.filter((line) => line.ends.includes(node))) {
    group.querySelector("path").setAttribute("d", `M ${ends.map((end) => `${end.x} ${end.y}`).join(" L ")}`);
  }
}

function neighbour(node, key) {
  const side = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const others = { ArrowUp: node.uppers, ArrowDown: node.lowers }[key] ?? nodes.filter((each) => side * (each.x - node.x) > 1);
  const distance = (each) => Math.abs(each.x - node.x) + (side ? 3 * Math.abs(each.y - node.y) : 0);
  return [...others].sort((one, other) => distance(one) - distance(other))[0];
}

function zoom(width) {
  svg.style.width = `${Math.min(Math.max(width, 200), 5 * WIDTH)}px`;
}

for (const node of nodes) {
  const circle = node.circle;
  circle.setAttribute("tabindex", 0);
  circle.setAttribute("role", "button");
  circle.setAttribute("aria-label", `${node.intent.join(", ")}: ${node.count} rows`);
  circle.addEventListener("focus", () => choose(node));
  circle.onpointerdown = (event) => {
    circle.setPointerCapture(event.pointerId);
    choose(node);
  };
  circle.onpointermove = (event) => {
    if (!circle.hasPointerCapture(event.pointerId)) return;
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    move(node, point.x, point.y);
  };
  circle.onkeydown = (event) => {
    if (event.key === "Escape") choose(null);
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    neighbour(node, event.key)?.circle.focus();
  };
}
canvas.onclick = (event) => choose(nodes.find((node) => node.parts.some((part) => part.contains(event.target))));
for (const button of document.querySelectorAll("[data-zoom]")) {
  button.onclick = () => zoom(svg.clientWidth * button.dataset.zoom || canvas.clientWidth);
}
document.querySelector("#diagram .save").onclick = () => {
  const copy = svg.cloneNode(true);
  copy.removeAttribute("style");
  download("diagram.svg", "image/svg+xml", new XMLSerializer().serializeToString(copy));
};
// It never starts so small that its text cannot be read; the frame scrolls instead.
canvas.parentNode.classList.toggle("stacked", canvas.clientWidth < 1.15 * WIDTH);
zoom(Math.min(Math.max(canvas.clientWidth, 0.95 * WIDTH), 1.5 * WIDTH));
canvas.scrollLeft = (nodes.find((node) => !node.uppers.length).x / WIDTH) * svg.clientWidth - canvas.clientWidth / 2;
choose(null);
