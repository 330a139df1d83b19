"use strict";

const charts = JSON.parse(document.getElementById("data").textContent);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
// Plotly reads tags in its texts.
const asText = (text) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

function draw(place, chart) {
  const line = {
    x: chart.points.map(([moment]) => moment),
    y: chart.points.map(([, value]) => (value !== null && chart.is_ratio ? value - 1 : value)),
    text: chart.points.map(([, , text]) => asText(text)),
    hovertemplate: "%{x|%Y-%m-%d}: %{text}<extra></extra>",
    mode: "lines+markers",
    line: { color: colour("--accent") },
  };
  const axis = { gridcolor: colour("--rule"), zerolinecolor: colour("--edge"), fixedrange: true, automargin: true };
  const ink = (isWorse) => (isWorse ? "#d55e00" : colour("--accent"));
  const layout = {
    height: 300,
    margin: { l: 60, r: 20, t: 24, b: 40 },
    paper_bgcolor: colour("--page"),
    plot_bgcolor: colour("--page"),
    font: { color: colour("--ink") },
    dragmode: false,
    xaxis: { ...axis, type: "date" },
    yaxis: { ...axis, title: { text: asText(chart.what) }, rangemode: "tozero", tickformat: chart.is_ratio ? "+.0%" : "~s" },
    shapes: chart.changes.map(([x, , isWorse]) => (
      { type: "line", x0: x, x1: x, y0: 0, y1: 1, yref: "paper", line: { color: ink(isWorse), dash: "dash" } })),
    annotations: chart.changes.map(([x, text, isWorse]) => (
      { x, y: 1, yref: "paper", yanchor: "bottom", showarrow: false, text, font: { color: ink(isWorse) } })),
  };
  Plotly.newPlot(place, [line], layout, { displayModeBar: false, responsive: true });
}

document.querySelectorAll(".trend").forEach((place, index) => draw(place, charts[index]));
