// Draws one Plotly figure, which is untrusted, inside the chart frame.
"use strict";

const chart = document.getElementById("content");
const CONFIG = { responsive: true, displaylogo: false, showSendToCloud: false };

// Plotly turns <a> in a label into a link, and a click would carry data to another site.
const withoutLinks = (_, value) =>
  typeof value === "string" ? value.replace(/<(?=\/?a\b)/gi, "&lt;") : value;

async function draw(spec) {
  try {
    const { data, layout = {}, frames } = JSON.parse(spec, withoutLinks);
    // The frame sets the size, and we choose the buttons.
    for (const key of ["width", "height", "modebar"]) delete layout[key];
    await Plotly.newPlot(chart, { data, layout, frames, config: CONFIG });
  } catch (error) {
    chart.textContent = `This chart cannot be drawn: ${error.message ?? error}`;
  }
}

if ("content" in chart.dataset) draw(chart.dataset.content);
else addEventListener("message", ({ source, data }) => source === parent && draw(data));
