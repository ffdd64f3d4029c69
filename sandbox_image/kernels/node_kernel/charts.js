// Recognises a Vega-Lite or Plotly specification.
"use strict";

const { Array, ArrayBuffer, JSON, Number } = globalThis;
const VEGA_LITE_PARTS = ["layer", "concat", "hconcat", "vconcat"];

/** Its kind and its JSON, or null if the value is no chart. */
function chartIn(value) {
  if (typeof value !== "object" || value === null) return null;
  if (isVegaLite(value)) return { kind: "vega-lite", json: JSON.stringify(withRows(value), plain) };
  const figure = Array.isArray(value) ? { data: value } : isATrace(value) ? { data: [value] } : value;
  const hasTraces = Array.isArray(figure.data) && figure.data.length && figure.data.every(isATrace);
  const hasALayout = figure.data && figure.layout && typeof figure.layout === "object";
  // Bare traces need a type, or any list of x and y values would be taken for a chart.
  const isAFigure = figure === value ? hasTraces || hasALayout : hasTraces && figure.data[0].type;
  if (!isAFigure) return null;
  const { data, layout, frames } = figure;
  return { kind: "plotly", json: JSON.stringify({ data, layout, frames }, plain) };
}

function isVegaLite(value) {
  if (typeof value.$schema === "string") return value.$schema.includes("vega-lite");
  const hasChannels = typeof value.encoding === "object" && (value.mark || value.data);
  const hasParts = VEGA_LITE_PARTS.some((key) => Array.isArray(value[key])) || value.spec?.mark;
  return Boolean(hasChannels || (value.mark && value.data) || hasParts);
}

function isATrace(value) {
  const isASeries = (key) => Array.isArray(value?.[key]) || ArrayBuffer.isView(value?.[key]);
  return ["x", "y", "z", "values", "r", "lat", "dimensions"].some(isASeries);
}

/** `data: rows` is the usual slip for `data: { values: rows }`. */
const withRows = (spec) => (Array.isArray(spec.data) ? { ...spec, data: { values: spec.data } } : spec);

function plain(_, value) {
  if (typeof value === "bigint") return Number(value);
  return ArrayBuffer.isView(value) ? Array.from(value, Number) : value;
}

module.exports = { chartIn };
