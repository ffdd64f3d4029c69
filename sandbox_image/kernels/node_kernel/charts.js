// Recognises a Vega-Lite or Plotly specification.
"use strict";

const { Array, ArrayBuffer, JSON, Number, Object } = globalThis;
const MARKS =
  "arc area bar boxplot circle errorband errorbar geoshape image line point rect rule square text tick trail".split(
    " ",
  );
const TRACE =
  /^(scatter\w*|bar(polar)?|box|candlestick|choropleth\w*|cone|contour\w*|density\w*|funnel(area)?|heatmap|histogram\w*|icicle|image|indicator|isosurface|mesh3d|ohlc|par(cats|coords)|pie|sankey|splom|streamtube|sunburst|surface|table|treemap|violin|volume|waterfall)$/;
const VIEWS = ["layer", "concat", "hconcat", "vconcat", "spec"];

const isAnObject = (value) => typeof value === "object" && value !== null;
const isASeries = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

/**
 * Its kind and its JSON, or null if the value is no chart. What was given to `display` need only
 * look like one, so that a mistake in it is reported. Any other value must plainly be one.
 */
function chartIn(value, isDisplayed) {
  if (!isAnObject(value)) return null;
  if (isVegaLite(value, isDisplayed))
    return { kind: "vega-lite", json: JSON.stringify(withRows(value), plain) };
  const figure = "data" in value ? value : { data: Array.isArray(value) ? value : [value] };
  if (!(Array.isArray(figure.data) && figure.data.length)) return null;
  const isWrapped = figure === value;
  const isATrace = (trace) => {
    if (!isAnObject(trace)) return false;
    const hasPoints = ["x", "y", "z"].some((key) => isASeries(trace[key]));
    if (!TRACE.test(trace.type))
      return trace.type ? hasPoints && isDisplayed : hasPoints && isWrapped;
    return (
      Object.values(trace).some(isWrapped ? isAnObject : isASeries) || (isWrapped && isDisplayed)
    );
  };
  if (!(figure.data.every(isATrace) || (isDisplayed && isAnObject(figure.layout)))) return null;
  const { data, layout, frames } = figure;
  return { kind: "plotly", json: JSON.stringify({ data, layout, frames }, plain) };
}

function isVegaLite(value, isDisplayed) {
  if (!isAnObject(value)) return false;
  if (typeof value.$schema === "string") return value.$schema.includes("vega-lite");
  const mark = value.mark?.type ?? value.mark;
  const parts = [value.data, value.encoding].filter(isAnObject).length;
  if (parts === 2 || (parts && (isDisplayed ? mark : MARKS.includes(mark)))) return true;
  const isAView = (view) =>
    MARKS.includes(view?.mark?.type ?? view?.mark) || isVegaLite(view, isDisplayed);
  return VIEWS.flatMap((key) => value[key] ?? []).some(isAView);
}

/** `data: rows` and Vega's `data: [{ values: rows }]` are the usual slips for `data: { values: rows }`. */
function withRows(spec) {
  if (!Array.isArray(spec.data)) return spec;
  const isVegas = spec.data.length === 1 && Array.isArray(spec.data[0]?.values);
  return { ...spec, data: isVegas ? spec.data[0] : { values: spec.data } };
}

function plain(_, value) {
  if (typeof value === "bigint") return Number(value);
  return ArrayBuffer.isView(value) ? Array.from(value, Number) : value;
}

module.exports = { MARKS, chartIn };
