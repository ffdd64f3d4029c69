// Draws one Plotly figure, which is untrusted, inside the chart frame.
"use strict";

const chart = document.getElementById("content");
const CONFIG = { responsive: true, displaylogo: false, showSendToCloud: false };

// Plotly turns <a> in a label into a link, and a click would carry data to another site.
const withoutLinks = (_, value) =>
  typeof value === "string" ? value.replace(/<(?=\/?a\b)/gi, "&lt;") : value;

/** Plotly leaves out the labels for which there is no room. */
function heightFor(traces, layout) {
  const labels = traces.flatMap(({ y }) => (Array.isArray(y) ? y : []));
  const isAName = (label) => typeof label === "string" && !/^\d{4}-\d\d/.test(label);
  return Math.max(+layout.height || 0, new Set(labels.filter(isAName)).size * 20 + 180);
}

async function sendPicture() {
  const picture = await Plotly.toImage(chart, {
    format: "png",
    width: null,
    height: null,
    scale: 2,
  });
  parent.postMessage({ picture }, "*");
}

async function draw(spec) {
  try {
    const { data, layout = {}, frames } = JSON.parse(spec, withoutLinks);
    parent.postMessage({ height: heightFor(data, layout) }, "*");
    // The frame sets the size, and we choose the buttons.
    for (const key of ["width", "height", "modebar"]) delete layout[key];
    await Plotly.newPlot(chart, { data, layout, frames, config: CONFIG });
  } catch (error) {
    chart.textContent = `This chart cannot be drawn: ${error.message ?? error}`;
  }
}

if ("content" in chart.dataset) draw(chart.dataset.content);
else {
  addEventListener("message", ({ source, data }) => {
    if (source === parent) data.wantsPicture ? sendPicture() : draw(data);
  });
}
