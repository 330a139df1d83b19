// Pages through charts and long tables, so that a study of any size opens quickly, and lays them all out for print.
// Names and log text reach the page as text nodes only.
"use strict";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const isPrinting = () => document.body.classList.contains("printing");
const refreshers = [];

// Adds a filter and page buttons where the items need them. Returns a function that shows the page again.
function paginate(controls, items, { perPage, mostPrinted }, textOf, show) {
  let first = 0;
  // After Back, a browser would otherwise put the old text in, with no event.
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter", autocomplete: "off" });
  const [back, forward] = ["Previous", "Next"].map((name) => element("button", {}, name));
  const place = element("span", {});
  function refresh() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const found = items.filter((item) => words.every((word) => textOf(item).toLowerCase().includes(word)));
    const [from, count] = isPrinting() ? [0, mostPrinted] : [first, perPage];
    const page = found.slice(from, from + count);
    place.textContent = page.length ? `${from + 1} to ${from + page.length} of ${found.length}` : "Nothing matches";
    if (isPrinting() && filter.value) place.append(`, for the filter "${filter.value}"`);
    back.disabled = first === 0;
    forward.disabled = first + perPage >= found.length;
    show(page);
  }
  const goTo = (index) => {
    first = index;
    refresh();
  };
  filter.oninput = () => goTo(0);
  back.onclick = () => goTo(first - perPage);
  forward.onclick = () => goTo(first + perPage);
  if (items.length > perPage) controls.append(filter, back, forward, place);
  refresh();
  refreshers.push(refresh);
  return refresh;
}

function pageTable(source) {
  const section = source.parentElement;
  const words = section.dataset.words.split(" ").map(Number);
  const controls = section.insertBefore(element("div", { className: "controls" }), section.querySelector(".scroll"));
  const sizes = { perPage: Number(document.getElementById("data").dataset.firstRows), mostPrinted: 5000 };
  const textOf = ([cells, group]) => `${group} ${cells.join(" ")}`;
  paginate(controls, JSON.parse(source.textContent), sizes, textOf, (page) => {
    const rows = page.flatMap(([cells, group, tones], index) => {
      const classes = (column) => `${words.includes(column) ? "words" : ""} ${tones?.[column] ?? ""}`;
      const row = element("tr", {}, ...cells.map((cell, column) => element("td", { className: classes(column) }, cell)));
      if (!group || group === page[index - 1]?.[1]) return [row];
      return [element("tr", { className: "group" }, element("th", { colSpan: cells.length }, group)), row];
    });
    section.querySelector("tbody").replaceChildren(...rows);
  });
}

function layOut(forPrint) {
  document.body.classList.toggle("printing", forPrint);
  refreshers.forEach((refresh) => refresh());
  for (const table of document.querySelectorAll(".scroll > table")) {
    table.style.zoom = "";
    // Paper cannot scroll, so a table that is too wide shrinks.
    if (forPrint) table.style.zoom = Math.min(1, table.parentElement.clientWidth / table.offsetWidth);
  }
}

addEventListener("beforeprint", () => layOut(true));
addEventListener("afterprint", () => layOut(false));
