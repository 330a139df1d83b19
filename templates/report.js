// Pages through charts and long tables, so that a study of any size opens quickly.
// Names and log text reach the page as text nodes only.
"use strict";

const GALLERIES = {
  throughput: { items: data.threads, draw: byThreads, metrics: ["qps", "tps"] },
  latency: {
    items: data.threads,
    draw: byThreads,
    metrics: ["latency_p95_ms", "latency_p99_ms", "latency_p50_ms", "latency_avg_ms"],
  },
  load: { items: data.rates, draw: byRate, metrics: data.rateMetrics },
  cost: { items: data.threads, draw: byThreads, metrics: ["cpu_us_per_query", "context_switches_per_query"] },
  memory: { items: data.memory, draw: peaks, metrics: ["rss_peak_bytes", "vsz_peak_bytes", "rss_per_pool"] },
  speedOverTime: { items: data.time, draw: overTime, metrics: ["qps", "tps", "latency_ms"] },
  memoryOverTime: { items: data.time, draw: overTime, metrics: ["rss_bytes", "vsz_bytes"] },
  mutexes: { items: data.mutexes, draw: mutexWaits },
  profiles: { items: data.profiles, draw: flameGraph, perPage: 3 },
  records: { items: data.records, perPage: 25 },
};

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Adds a filter and page buttons where the items need them. Returns a function that shows the page again.
function paginate(controls, items, perPage, textOf, show) {
  let first = 0;
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const [back, forward] = ["Previous", "Next"].map((name) => element("button", {}, name));
  const place = element("span", {});
  function refresh() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const found = items.filter((item) => words.every((word) => textOf(item).toLowerCase().includes(word)));
    const page = found.slice(first, first + perPage);
    place.textContent = page.length ? `${first + 1} to ${first + page.length} of ${found.length}` : "Nothing matches";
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
  return refresh;
}

// One chart at a time, in page order, so that the page answers while they are drawn.
const waiting = [];
function drawNext() {
  const [chart, figure] = waiting[0];
  if (chart.isConnected) {
    const { traces, layout } = figure();
    const buttons = [["toImage", "resetScale2d"]];
    Plotly.newPlot(chart, traces, layout, { responsive: true, displaylogo: false, modeBarButtons: buttons });
  }
  waiting.shift();
  if (waiting.length) setTimeout(drawNext);
}

function chartCard(item, metric, draw) {
  const card = element("figure", {}, element("h4", {}, item.title));
  if (item.note) card.append(element("p", { className: "note" }, item.note));
  if (metric && !item.metrics[metric]) {
    card.append(element("p", { className: "note" }, `No figures for ${METRICS[metric]}.`));
    return card;
  }
  const chart = card.appendChild(element("div", { className: "chart" }));
  if (waiting.push([chart, () => draw(item, metric)]) === 1) setTimeout(drawNext);
  return card;
}

function proofCard(record) {
  const text = (place) => data.texts[place];
  const row = (tag, cells, tone = "") =>
    element("tr", {}, ...cells.map((cell) => element(tag, { className: `words ${tone}` }, cell)));
  const state = element("span", { className: `badge ${record.holds ? "good" : "bad"}` }, record.state);
  const card = element("details", {}, element("summary", {}, record.title, state));
  card.append(element("p", { className: "note" }, record.notes.map(text).join(" · ")));
  if (record.checks.length) {
    const head = element("thead", {}, row("th", ["check", "asked", "got", "note", "holds"]));
    const rows = record.checks.map((check) => row("td", check.map(text), text(check[4]) === "NO" ? "bad" : ""));
    card.append(element("div", { className: "scroll" }, element("table", {}, head, element("tbody", {}, ...rows))));
  }
  if (record.cnf.length) card.append(element("h3", {}, "my.cnf"), element("pre", {}, record.cnf.map(text).join("\n")));
  return card;
}

function fillGallery(section) {
  const { items, draw, metrics = [], perPage = 6 } = GALLERIES[section.dataset.kind];
  const shelf = section.querySelector(".items");
  const controls = section.insertBefore(element("div", { className: "controls" }), shelf);
  const known = metrics.filter((metric) => items.some((item) => item.metrics[metric]));
  const choice = element("select", { ariaLabel: "Metric" }, ...known.map((metric) => new Option(METRICS[metric], metric)));
  if (known.length > 1) controls.append(choice);
  choice.onchange = paginate(controls, items, perPage, (item) => item.title, (page) => {
    shelf.querySelectorAll(".chart").forEach((chart) => Plotly.purge(chart));
    shelf.replaceChildren(...page.map((item) => (draw ? chartCard(item, choice.value, draw) : proofCard(item))));
  });
}

function pageTable(source) {
  const section = source.parentElement;
  const words = section.dataset.words.split(" ").map(Number);
  const controls = section.insertBefore(element("div", { className: "controls" }), section.querySelector(".scroll"));
  const perPage = Number(document.getElementById("data").dataset.firstRows);
  const textOf = ([cells, group]) => `${group} ${cells.join(" ")}`;
  paginate(controls, JSON.parse(source.textContent), perPage, textOf, (page) => {
    const rows = page.flatMap(([cells, group, tones], index) => {
      const classes = (column) => `${words.includes(column) ? "words" : ""} ${tones?.[column] ?? ""}`;
      const row = element("tr", {}, ...cells.map((cell, column) => element("td", { className: classes(column) }, cell)));
      if (!group || group === page[index - 1]?.[1]) return [row];
      return [element("tr", { className: "group" }, element("th", { colSpan: cells.length }, group)), row];
    });
    section.querySelector("tbody").replaceChildren(...rows);
  });
}

document.querySelectorAll(".table > script").forEach(pageTable);
document.querySelectorAll(".gallery").forEach(fillGallery);
