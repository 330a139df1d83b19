// Turns the page's data into Plotly figures. Each function returns {traces, layout}.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

const METRICS = {
  qps: "queries per second",
  tps: "transactions per second",
  latency_p95_ms: "p95 latency (ms)",
  latency_p99_ms: "p99 latency (ms)",
  latency_p999_ms: "p99.9 latency (ms)",
  latency_p50_ms: "median latency (ms)",
  latency_avg_ms: "mean latency (ms)",
  latency_ms: "latency at sysbench's --percentile (ms)",
  cpu_us_per_query: "CPU per query (µs)",
  context_switches_per_query: "context switches per query",
  rss_peak_bytes: "highest RSS",
  vsz_peak_bytes: "highest VSZ",
  rss_per_pool: "RSS ÷ pool",
  rss_bytes: "RSS",
  vsz_bytes: "VSZ",
  checkpoint_age_mib: "checkpoint age (MiB)",
  dirty_pages: "dirty pages",
  history_length: "history list length",
  write_stall_share: "share of time in write stalls",
  compaction_score: "compaction score (1 is due)",
};
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star"];
const HATCHES = ["", "/", ".", "x", "-"];
const MUTEX_COLOURS = ["#332288", "#CC6677", "#999933", "#88CCEE", "#AA4499"];
// The colours that would vanish on a dark page.
const ON_DARK = { "#555555": "#b4b4b4", "#0072B2": "#3d9fe0", "#332288": "#9483ea", "#882255": "#d86fa4", "#111": "#eee", "#b3261e": "#ff8a80" };

// Plotly reads tags, links among them, in its labels.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const cycle = (choices, index) => choices[index % choices.length];
const axis = (title, more) => ({ title: { text: title, standoff: 8 }, automargin: true, ...more });

function layout(x, y, more) {
  return {
    margin: { l: 55, r: 10, t: 10, b: 40 },
    font: { family: "system-ui, Helvetica, Arial, sans-serif", size: 12 },
    showlegend: true,
    xaxis: x,
    yaxis: { rangemode: "tozero", exponentformat: "none", separatethousands: true, ...y },
    ...more,
  };
}

function themed({ traces, layout }, isDark, hidden) {
  const [ink, grid, page] = isDark ? ["#e4e8ee", "#2b333e", "#1e252e"] : ["#1c2430", "#eceff2", "#fff"];
  for (const trace of traces) {
    // The legend may break the name into lines.
    trace.meta = trace.name;
    if (hidden.has(trace.name)) trace.visible = "legendonly";
    for (const part of isDark ? [trace.line, trace.marker, trace.error_y] : []) {
      if (part?.color in ON_DARK) part.color = ON_DARK[part.color];
    }
  }
  const lined = (each) => each && { ...each, gridcolor: grid, zerolinecolor: ink };
  const clear = "rgba(0,0,0,0)";
  const colours = { paper_bgcolor: clear, plot_bgcolor: clear, font: { ...layout.font, color: ink } };
  const hoverlabel = { namelength: -1, bgcolor: page, font: { color: ink } };
  const axes = layout.xaxis ? { xaxis: lined(layout.xaxis), yaxis: lined(layout.yaxis) } : {};
  return { traces, layout: { ...layout, ...colours, ...axes, hoverlabel } };
}

// A rate is shown whole, as in the tables.
const digits = (what) => (what.includes("per second") ? 7 : 4);
// The whole name, then the figure with its unit. A name is passed as data, since a template would read its %{...}.
const hover = (what, where) => `%{fullData.name}<br>${what}: %{y:,.${digits(what)}~r}${where ? `<br>${where}` : ""}<extra></extra>`;

function styled(index, remark = "") {
  const { name, colour, shape } = data.lines[index];
  return {
    name: plain(name + remark),
    line: { color: colour, width: 2, dash: remark ? "dot" : cycle(DASHES, shape) },
    marker: { color: colour, size: 7, symbol: cycle(SYMBOLS, index), pattern: { shape: cycle(HATCHES, shape) } },
  };
}

// A size has one unit in the whole page.
function scaled(metric) {
  if (!metric.endsWith("_bytes")) return [1, METRICS[metric]];
  const [size, unit] = data.units[metric.slice(0, 3)];
  return [size, `${METRICS[metric]} (${unit})`];
}

function byThreads(panel, metric) {
  const lines = panel.metrics[metric];
  const threads = [...new Set(lines.flatMap(([, points]) => points.map(([count]) => count)))].sort((a, b) => a - b);
  const bars = threads.length < 3;
  const traces = lines.map(([index, points]) => ({
    ...styled(index),
    type: bars ? "bar" : "scatter",
    hovertemplate: hover(METRICS[metric], "threads: %{x}"),
    mode: "lines+markers",
    x: points.map(([count]) => count),
    y: points.map(([, mean]) => mean ?? null),
    error_y: {
      visible: points.some(([, , low, high]) => high > low),
      array: points.map(([, mean, , high]) => high - mean),
      arrayminus: points.map(([, mean, low]) => mean - low),
      color: bars ? "#111" : data.lines[index].colour,
      thickness: 1.2,
    },
  }));
  const x = axis("threads", { type: "category", categoryorder: "array", categoryarray: threads });
  return { traces, layout: layout(x, axis(METRICS[metric]), { bargap: 0.35, bargroupgap: 0.06 }) };
}

function byRate(panel, metric) {
  const traces = panel.metrics[metric].map(([index, points]) => {
    const style = styled(index);
    const symbol = points.map(([, , , , held]) => style.marker.symbol + (held ? "" : "-open"));
    return {
      ...style,
      marker: { ...style.marker, symbol, size: 9 },
      hovertemplate: hover(METRICS[metric], "events per second: %{x:,}"),
      mode: "lines+markers",
      x: points.map(([rate]) => rate),
      y: points.map(([, mean]) => mean ?? null),
      error_y: {
        visible: points.some(([, , low, high]) => high > low),
        array: points.map(([, mean, , high]) => high - mean),
        arrayminus: points.map(([, mean, low]) => mean - low),
        color: data.lines[index].colour,
        thickness: 1.2,
      },
    };
  });
  if (metric in data.limits) {
    const rates = traces.flatMap((trace) => trace.x);
    const [x, y] = [[Math.min(...rates), Math.max(...rates)], [data.limits[metric], data.limits[metric]]];
    traces.push({ name: "limit", mode: "lines", line: { color: "#b3261e", width: 1, dash: "dash" }, x, y, hovertemplate: hover(METRICS[metric]) });
  }
  const x = axis("events per second", { rangemode: "tozero", exponentformat: "none", separatethousands: true });
  return { traces, layout: layout(x, axis(METRICS[metric], { type: "log", dtick: "D2", tickformat: ",.3~r" })) };
}

function peaks(panel, metric) {
  const bars = panel.metrics[metric];
  const [size, title] = scaled(metric);
  const traces = bars.map(([index, value]) => ({
    ...styled(index),
    type: "bar",
    x: [plain(data.lines[index].name)],
    y: [value / size],
    hovertemplate: hover(title),
    texttemplate: "%{y:,.3r}",
  }));
  // Under their bars, long names would be slanted, and take the plot's room.
  const fit = bars.length * Math.max(...traces.map((trace) => trace.name.length)) <= 36;
  const x = axis("", { type: "category", showticklabels: fit });
  return { traces, layout: layout(x, axis(title), { showlegend: !fit, barmode: "overlay", bargap: 0.45 }) };
}

function overTime(panel, metric) {
  const lines = panel.metrics[metric];
  const [size, title] = scaled(metric);
  const traces = lines.map(([index, x, values, remark]) => ({
    ...styled(index, remark),
    hovertemplate: hover(title, "after %{x} s"),
    mode: x.length > 12 ? "lines" : "lines+markers",
    x,
    y: values.map((value) => value / size),
  }));
  return { traces, layout: layout(axis("seconds"), axis(title)) };
}

function mutexWaits(panel) {
  const traces = panel.waits.map(([name, x, y], index) => ({
    name: plain(name),
    hovertemplate: hover("ms waited per second", "after %{x} s"),
    mode: x.length > 1 ? "lines" : "markers",
    line: { color: cycle(MUTEX_COLOURS, index), dash: cycle(DASHES, index) },
    x,
    y,
  }));
  return { traces, layout: layout(axis("seconds"), axis("ms waited per second")) };
}

function flameGraph(profile) {
  const allocates = (name) => /^_*(je_|tc_|mi_|tcmalloc::|operator (new|delete)|(libc_|int_)?(malloc|calloc|realloc|c?free))/.test(name);
  const trace = {
    type: "icicle",
    ids: profile.names.map((_, place) => `f${place}`),
    parents: profile.parents.map((place) => (place === null ? "" : `f${place}`)),
    labels: profile.names.map(plain),
    values: profile.samples,
    branchvalues: "total",
    tiling: { orientation: "v", flip: "y" },
    pathbar: { visible: false },
    leaf: { opacity: 1 },
    textposition: "middle left",
    textfont: { color: "#1c2430" },
    hoverinfo: "label+value+percent root",
    marker: {
      colors: profile.names.map((name) => (allocates(name) ? "#8fc3ea" : `hsl(${22 + ((name.length * 7) % 26)}, 90%, 76%)`)),
    },
  };
  const depths = [];
  for (const parent of profile.parents) depths.push(parent === null ? 1 : depths[parent] + 1);
  const height = 20 + 20 * Math.max(...depths);
  return { traces: [trace], layout: { height, margin: { l: 0, r: 0, t: 4, b: 4 }, font: { size: 11 } } };
}
