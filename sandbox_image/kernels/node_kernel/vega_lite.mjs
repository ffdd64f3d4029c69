// A program that reads a Vega-Lite specification and writes its chart as a PNG.

import { readFileSync, writeFileSync } from "node:fs";
import { createCanvas } from "@napi-rs/canvas";
import * as vega from "vega";
import { compile } from "vega-lite";
import { check } from "./vega_lite_check.mjs";

const SCRIPTS =
  "Arabic Hebrew Thai Bengali Devanagari Gujarati Gurmukhi Kannada Malayalam Oriya Sinhala Tamil Telugu";
const FONTS = ["", "CJK JP", ...SCRIPTS.split(" ")]
  .map((script) => `"${`Noto Sans ${script}`.trim()}"`)
  .join();
const SCALE = 1.5;
const LONGEST_SIDE = 4000;
const MOST_MARKS_PRINTED = 50;
// Those of chart_style.py, which stay apart for colour-blind people.
const COLOURS =
  "#3f90da #ffa90e #bd1f01 #94a4a2 #832db6 #a96b59 #e76300 #b9ac70 #717581 #92dadd".split(" ");
const CONFIG = {
  background: "white",
  padding: 12,
  mark: { color: COLOURS[0] },
  range: { category: COLOURS },
  view: { continuousWidth: 440, continuousHeight: 280, discreteWidth: 440 },
};
// Vega-Lite only warns of these, and draws a chart that lacks what was asked for.
const DROPPED =
  /not a valid encoding channel|invalid transform|Invalid aggregation|Dropping .* from channel/;
const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const TIME_OF_DAY = /-\d\d[T ](?!00:00(:00)?[."Z])\d\d:\d\d/;

/** Undoes what JSON did to dates, and what escaping a field's name did to its title. */
function restored(compiled, needsDates) {
  return JSON.parse(JSON.stringify(compiled), (key, value) => {
    if (typeof value !== "string") return value;
    if (key === "title") return value.replace(/\\(.)/g, "$1");
    // As text, they make better labels.
    if (INSTANT.test(value))
      return needsDates ? new Date(value) : value.replace("T00:00:00.000Z", "");
    return value;
  });
}

/** By default, an axis of years would say 2,024. */
function keepYearsPlain({ axes = [], marks = [] }) {
  for (const axis of axes.filter(({ format, encode }) => !format && !encode)) {
    const areYears = [0, 1].map((end) => `inrange(domain('${axis.scale}')[${end}], [1800, 2200])`);
    const signal = `${areYears.join(" && ")} ? replace(datum.label, ',', '') : datum.label`;
    axis.encode = { labels: { update: { text: { signal } } } };
  }
  marks.forEach(keepYearsPlain);
}

const marksIn = ({ role, items = [] }) => (role === "mark" ? items : items.flatMap(marksIn));

/** What the chart itself has worked out is in no variable, and a model cannot read the picture. */
function printAggregates({ data, layout }, marks) {
  const steps = data.flatMap(({ transform = [] }) => transform.map(({ type }) => type));
  // A mark's description does not say which panel it is in, or that it is a box plot's outlier.
  if (!steps.includes("aggregate") || layout || steps.includes("joinaggregate")) return;
  const lines = new Set(marks.map(({ description }) => description).filter(Boolean));
  if (lines.size && lines.size <= MOST_MARKS_PRINTED)
    writeFileSync(3, `${[...lines].join("\n")}\n`);
}

/** Whichever font is asked for, the image has only these. */
function withOurFonts(context) {
  const { set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(context), "font");
  const setFont = (font) => set.call(context, font.replace(/(?<=px ).*/, FONTS));
  return Object.defineProperty(context, "font", { set: setFont });
}

async function draw(spec) {
  check(spec);
  const logger = vega.logger(vega.Warn, undefined, (_, level, [message, ...rest]) => {
    if (level === "ERROR" || DROPPED.test(message))
      throw message instanceof Error ? message : new Error(message);
    console.error("Vega-Lite:", message, ...rest);
  });
  for (const side of ["width", "height"]) if (spec[side] === "container") delete spec[side];
  const ruler = withOurFonts(createCanvas(1, 1).getContext("2d"));
  vega.textMetrics.width = (item, text) => {
    ruler.font = vega.font(item);
    return ruler.measureText(`${text ?? ""}`.trim()).width;
  };
  const json = JSON.stringify(spec);
  // By default a label has only the day, so several hours would pass for it.
  const config = TIME_OF_DAY.test(json) ? { ...CONFIG, timeFormat: "%Y-%m-%d %H:%M:%S" } : CONFIG;
  const compiled = restored(
    compile(spec, { config, logger }).spec,
    /"(filter|calculate)":"/.test(json),
  );
  keepYearsPlain(compiled);
  const view = new vega.View(vega.parse(compiled), { renderer: "none", logger });
  const [, width, height] = /width="([\d.]+)" height="([\d.]+)"/.exec(await view.toSVG());
  const marks = marksIn(view.scenegraph().root);
  if (!marks.length)
    throw new Error("It would be empty: its rows are all filtered out, or lack valid values.");
  printAggregates(compiled, marks);
  const scale = Math.min(SCALE, LONGEST_SIDE / Math.max(width, height));
  const canvas = createCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  const externalContext = withOurFonts(canvas.getContext("2d"));
  externalContext.scale(scale, scale);
  await view.toCanvas(1, { externalContext });
  return canvas.toBuffer("image/png");
}

try {
  process.stdout.write(await draw(JSON.parse(readFileSync(0, "utf8"))));
} catch (error) {
  console.error(`This Vega-Lite chart cannot be drawn. ${error.message.slice(0, 600)}`);
  process.exitCode = 1;
}
