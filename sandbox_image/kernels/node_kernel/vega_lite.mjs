// A program that reads a Vega-Lite specification and writes its chart as a PNG.

import { readFileSync } from "node:fs";
import { createCanvas } from "@napi-rs/canvas";
import * as vega from "vega";
import { compile } from "vega-lite";

const SCRIPTS = "Arabic Hebrew Thai Bengali Devanagari Gujarati Gurmukhi Kannada Malayalam Oriya Sinhala Tamil Telugu";
const FONTS = ["", "CJK JP", ...SCRIPTS.split(" ")].map((script) => `"${`Noto Sans ${script}`.trim()}"`).join();
const MARKS =
  "arc area bar boxplot circle errorband errorbar geoshape image line point rect rule square text tick trail";
const SPECIAL = /[.[\]'"\\]/g;
const SCALE = 1.5;
const LONGEST_SIDE = 4000;
const CONFIG = {
  background: "white",
  padding: 12,
  view: { continuousWidth: 440, continuousHeight: 280, discreteWidth: 440 },
};
// Vega-Lite only warns of these, and draws a chart that lacks what was asked for.
const DROPPED = /not a valid encoding channel|Ignoring an invalid transform|Invalid aggregation/;
// The fields that come out of these cannot be told from the specification.
const RESHAPING = ["pivot", "lookup", "density", "quantile", "regression", "loess", "fold", "flatten"];

/** Vega-Lite would draw an empty chart for a misspelt field, or for one with a dot in its name. */
function check(spec, inherited) {
  if (spec.data?.url) throw new Error("It cannot load data. Give it the rows, as data: { values: rows }.");
  const mark = spec.mark?.type ?? spec.mark;
  if (mark !== undefined && !MARKS.split(" ").includes(mark)) {
    throw new Error(`There is no mark ${JSON.stringify(mark)}. Use one of: ${MARKS.replaceAll(" ", ", ")}.`);
  }
  const fields = fieldsOf(spec, inherited);
  if (mark && fields === undefined) throw new Error("It has no rows. Give them as data: { values: rows }.");
  if (fields) checkNames([spec.encoding, spec.facet, spec.transform], fields);
  const parts = [spec.layer, spec.concat, spec.hconcat, spec.vconcat, spec.spec].flat().filter(Boolean);
  for (const part of parts) check(part, fields);
}

function checkNames(part, fields) {
  const checked = (name) => {
    if (typeof name !== "string") return name;
    if (fields.has(name)) return name.replace(SPECIAL, "\\$&");
    if (fields.has(vega.splitAccessPath(name)[0])) return name;
    throw new Error(`Its rows have no field '${name}'. They have: ${[...fields].slice(0, 30).join(", ")}.`);
  };
  for (const [key, value] of typeof part === "object" && part ? Object.entries(part) : []) {
    if (key === "field") part.field = checked(value);
    else if (key === "groupby") part.groupby = value.map(checked);
    else checkNames(value, fields);
  }
}

/** A title that is made from a field's name has that name's backslashes. */
function withPlainTitles(compiled) {
  const plain = (key, value) => (key === "title" && value?.replace ? value.replace(/\\(.)/g, "$1") : value);
  return JSON.parse(JSON.stringify(compiled), plain);
}

/** Null if they are not known, and undefined if there are no rows. */
function fieldsOf({ data, transform = [], datasets }, inherited) {
  let fields = inherited;
  if (Array.isArray(data?.values) && typeof data.values[0] === "object") {
    fields = new Set();
    for (const row of data.values) for (const name in row) fields.add(name);
  } else if (data?.values?.length === 0 || (data?.name && inherited === undefined && !datasets)) {
    return undefined;
  } else if (data || datasets) {
    return null;
  }
  if (!fields) return fields;
  if (transform.some((step) => RESHAPING.some((key) => key in step))) return null;
  const made = transform.flatMap((step) => [step, ...Object.values(step).flat()]).flatMap((part) => part?.as ?? []);
  return new Set([...fields, ...made, ...made.map((name) => `${name}_end`)]);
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
    if (level === "ERROR" || DROPPED.test(message)) throw message instanceof Error ? message : new Error(message);
    console.error("Vega-Lite:", message, ...rest);
  });
  for (const side of ["width", "height"]) if (spec[side] === "container") delete spec[side];
  const ruler = withOurFonts(createCanvas(1, 1).getContext("2d"));
  vega.textMetrics.width = (item, text) => {
    ruler.font = vega.font(item);
    return ruler.measureText(`${text ?? ""}`.trim()).width;
  };
  const compiled = withPlainTitles(compile(spec, { config: CONFIG, logger }).spec);
  const view = new vega.View(vega.parse(compiled), { renderer: "none", logger });
  const [, width, height] = /width="([\d.]+)" height="([\d.]+)"/.exec(await view.toSVG());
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
