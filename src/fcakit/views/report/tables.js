// Picking, sorting and paging the rows that the page already holds.

const PAGE = 25;
const numbers = new Map([...document.querySelectorAll("#attributes option")].map((each) => [each.value, each.dataset.number]));

function listing(box, picks) {
  const body = box.querySelector("tbody"), headings = [...box.querySelectorAll("th")], rows = [...body.rows];
  let matching = rows, start = 0;
  const has = (row, { name, sides }) => sides.some((side) => row.cells[side].dataset.a.split(" ").includes(numbers.get(name)));

  function show() {
    const page = matching.slice(start, start + PAGE), count = matching.length.toLocaleString("en");
    for (const row of page) row.className = "";
    body.replaceChildren(...page);
    box.querySelector(".tally").textContent = page.length ? `${start + 1} to ${start + page.length} of ${count}` : "";
    box.querySelector(".none").hidden = page.length > 0;
    box.querySelector("[data-turn='-1']").disabled = start === 0;
    box.querySelector("[data-turn='1']").disabled = start + PAGE >= matching.length;
  }

  function refresh() {
    matching = rows.filter((row) => [...picks].every((pick) => has(row, pick)));
    start = 0;
    show();
  }

  function sort(heading, place) {
    const sign = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
    for (const each of headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort((one, other) => sign * (one.cells[place].dataset.v - other.cells[place].dataset.v) || 0);
    refresh();
  }

  function cellText(cell, place) {
    if ("v" in cell.dataset) return headings[place].textContent === "Stability" ? cell.textContent.trim() : cell.dataset.v;
    return [...cell.querySelectorAll("i")].map((chip) => chip.textContent).join(", ") || cell.firstChild.textContent;
  }

  headings.forEach((heading, place) => heading.querySelector("button")?.addEventListener("click", () => sort(heading, place)));
  for (const button of box.querySelectorAll("[data-turn]")) {
    button.onclick = () => {
      start += PAGE * button.dataset.turn;
      show();
    };
  }
  box.querySelector(".save").onclick = () => {
    const cells = matching.map((row) => [...row.cells].map(cellText));
    download(box.id.replace("-table", ".csv"), "text/csv", asCsv([headings.map((each) => each.textContent.trim()), ...cells]));
  };
  show();
  return refresh;
}

function hintFor(typed) {
  const start = typed.toLowerCase().split(/[<>=]/).find((part) => isNaN(part)) ?? typed;
  const alike = [...numbers.keys()].filter((name) => name.toLowerCase().includes(start)).slice(0, 6);
  return `These tables have no attribute “${typed}”; it may be rarer than their thresholds.${alike.length ? ` They have: ${alike.join("; ")}.` : ""}`;
}

function picker(section) {
  const picks = new Set(), refreshers = [...section.querySelectorAll(".listing")].map((box) => listing(box, picks));
  const refresh = () => refreshers.forEach((each) => each());
  for (const input of section.querySelectorAll(".picks input")) {
    input.onchange = () => {
      const typed = input.value.trim(), button = document.createElement("button");
      if (!typed) return;
      const name = numbers.has(typed) ? typed : [...numbers.keys()].find((each) => each.toLowerCase() === typed.toLowerCase());
      section.querySelector(".hint").textContent = name ? "" : hintFor(typed);
      if (!name) return;
      const pick = { name, sides: input.dataset.sides.split(" ") };
      button.textContent = `${input.parentNode.firstChild.textContent.trim()}: ${pick.name} ✕`;
      button.onclick = () => {
        picks.delete(pick);
        button.remove();
        refresh();
      };
      section.querySelector(".picked").append(button);
      picks.add(pick);
      input.value = "";
      refresh();
    };
  }
}

document.querySelectorAll("#rules, #concepts").forEach(picker);
