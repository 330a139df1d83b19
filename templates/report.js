// Fills each gallery with its charts, or with the proof of each variant.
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

const darkScreen = matchMedia("screen and (prefers-color-scheme: dark)");
const hasTouch = matchMedia("(any-pointer: coarse)").matches;

function plot(chart, figure, hidden) {
  const { traces, layout } = themed(figure(), darkScreen.matches && !isPrinting(), hidden);
  // On a touch screen, a drag must scroll the page.
  layout.dragmode = hasTouch ? false : "zoom";
  const config = { responsive: !isPrinting(), displaylogo: false, displayModeBar: false };
  Plotly.newPlot(chart, traces, layout, config);
  chart.on("plotly_restyle", () => {
    for (const trace of chart.data) hidden[trace.visible === "legendonly" ? "add" : "delete"](trace.name);
  });
}

// One chart at a time, in page order, so that the page answers while they are drawn.
const waiting = [];
function drawNext() {
  const [chart, draw] = waiting[0];
  if (chart.isConnected) draw();
  waiting.shift();
  if (waiting.length) setTimeout(drawNext);
}

// The picture must stand alone, so it carries what the page says around the chart.
function save(figure, hidden, title, subtitle, note) {
  const { traces, layout } = themed(figure(), false, hidden);
  const wrapped = (text, width) => text.match(new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S+`, "g")) ?? [];
  const [head, below] = [wrapped(title, 80), wrapped(subtitle, 115)];
  const foot = [note, data.scope, data.caveat, `${data.provenance} · made by benchlab`].flatMap((text) => wrapped(text, 150));
  const lines = (texts) => texts.map(plain).join("<br>");
  const shown = traces.filter((trace) => trace.visible !== "legendonly");
  const margin = { l: 100, r: 30, t: 40 + 28 * head.length + 20 * below.length, b: 80 + 16 * foot.length };
  const caption = (text, size, more) => ({
    text, font: { size }, showarrow: false, align: "left", xref: "paper", yref: "paper", x: 0, xanchor: "left", xshift: -80, ...more,
  });
  const picture = {
    ...layout,
    paper_bgcolor: "#fff",
    font: { ...layout.font, size: 14 },
    margin,
    legend: { orientation: "v", x: 1.01, y: 1, yanchor: "top" },
    annotations: [
      caption(`<b>${lines(head)}</b>`, 20, { y: 1, yanchor: "top", yshift: margin.t - 16 }),
      caption(lines(below), 15, { y: 1, yanchor: "top", yshift: margin.t - 18 - 28 * head.length }),
      caption(lines(foot), 12, { y: 0, yanchor: "bottom", yshift: 12 - margin.b }),
    ],
  };
  const filename = `${title} ${subtitle}`.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 120);
  const height = margin.t + margin.b + (layout.height ?? 400);
  Plotly.downloadImage({ data: shown, layout: picture }, { format: "png", filename, width: 1100, height, scale: 2 });
}

function chartCard(section, item, metric, figure, hidden) {
  const card = element("figure", {}, element("h4", {}, item.title));
  if (item.note) card.append(element("p", { className: "note" }, item.note));
  if (metric && !item.metrics[metric]) {
    card.append(element("p", { className: "note" }, `No figures for ${METRICS[metric]}.`));
    return [card, null];
  }
  const title = `${data.name}: ${metric === "latency_ms" ? "Latency over time" : section.querySelector("h3").textContent}`;
  const subtitle = [METRICS[metric], item.title].filter(Boolean).join(", ");
  const note = section.querySelector(":scope > .note")?.textContent ?? "";
  card.append(element("button", { onclick: () => save(figure, hidden, title, subtitle, note) }, "Save"));
  const chart = card.appendChild(element("div", { className: "chart" }));
  return [card, [chart, () => plot(chart, figure, hidden)]];
}

function proofCard(record) {
  const text = (place) => data.texts[place];
  const row = (tag, cells, tone = "") =>
    element("tr", {}, ...cells.map((cell) => element(tag, { className: `words ${tone}` }, cell)));
  const state = element("span", { className: `badge ${record.holds ? "good" : "bad"}` }, record.state);
  const card = element("details", { open: isPrinting() }, element("summary", {}, record.title, state));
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
  const options = known.map((metric) => new Option(METRICS[metric], metric));
  // After Back, a browser would otherwise put the old choice in, with no event.
  const choice = element("select", { ariaLabel: "Metric", autocomplete: "off" }, ...options);
  if (known.length > 1) controls.append(choice);
  // The names of the series that the reader has clicked away, for each chart.
  const hidden = new Map(items.map((item) => [item, new Set()]));
  choice.onchange = paginate(controls, items, { perPage, mostPrinted: 200 }, (item) => item.title, (page) => {
    shelf.querySelectorAll(".chart").forEach((chart) => Plotly.purge(chart));
    if (!draw) return shelf.replaceChildren(...page.map(proofCard));
    const metric = choice.value;
    const cards = page.map((item) => chartCard(section, item, metric, () => draw(item, metric), hidden.get(item)));
    shelf.replaceChildren(...cards.map(([card]) => card));
    for (const [, job] of cards.filter(([, job]) => job)) {
      // A browser prints as soon as its event has been handled.
      if (isPrinting()) job[1]();
      else if (waiting.push(job) === 1) setTimeout(drawNext);
    }
  });
}

document.querySelectorAll(".table > script").forEach(pageTable);
document.querySelectorAll(".gallery").forEach(fillGallery);
darkScreen.addEventListener("change", () => isPrinting() || layOut(false));
