// Finds the mistakes for which Vega-Lite would draw an empty or meaningless chart without a word.

import { splitAccessPath } from "vega";
import { MARKS } from "./charts.js";

const SPECIAL = /[.[\]'"\\]/g;
const TYPES = ["nominal", "ordinal", "quantitative", "temporal", "geojson"];
const GRIDS = ["rect", "text", "image"];
// The fields that come out of these cannot be told from the specification.
const RESHAPING = ["pivot", "lookup", "density", "quantile", "regression", "loess"];

/** It also escapes the dots and brackets in a field's name, which would be taken for a path. */
export function check(view, inheritedFields, inheritedEncoding = {}) {
  if (view.data?.url)
    throw new Error("It cannot load data. Give it the rows, as data: { values: rows }.");
  const fields = (view.transform ?? []).reduce(afterStep, fieldsIn(view, inheritedFields));
  const encoding = { ...inheritedEncoding, ...view.encoding };
  const mark = view.mark?.type ?? view.mark;
  if (mark !== undefined) {
    if (!MARKS.includes(mark))
      throw new Error(`There is no mark ${JSON.stringify(mark)}. Use one of: ${MARKS.join(", ")}.`);
    if (fields === undefined)
      throw new Error("It has no rows. Give them as data: { values: rows }.");
    for (const channel of Object.values(encoding).flat())
      if (channel?.type) checkType(channel, fields);
    if (!GRIDS.includes(mark)) checkAmounts(encoding, fields);
  }
  if (fields) checkNames([mark && encoding, view.facet], fields);
  const parts = [view.layer, view.concat, view.hconcat, view.vconcat, view.spec]
    .flat()
    .filter(Boolean);
  for (const part of parts) check(part, fields, encoding);
}

/** Each with one of its values. Null if they are not known, and undefined if there are no rows. */
function fieldsIn({ data, datasets }, inherited) {
  if (Array.isArray(data?.values) && typeof data.values[0] === "object") {
    const fields = new Map();
    for (const row of data.values)
      for (const name in row) fields.set(name, fields.get(name) ?? row[name]);
    return fields;
  }
  if (data?.values?.length === 0 || (data?.name && inherited === undefined && !datasets))
    return undefined;
  return data || datasets ? null : inherited;
}

function afterStep(fields, step) {
  if (!fields || RESHAPING.some((key) => key in step)) return fields && null;
  const kept = step.aggregate ? (step.groupby ?? []) : [...fields.keys()];
  const named = [step, ...Object.values(step).flat()].flatMap((part) => part?.as ?? []);
  const made =
    step.fold && !step.as ? ["key", "value"] : step.bin ? [...named, `${named[0]}_end`] : named;
  checkNames(step, fields);
  return new Map([
    ...kept.map((name) => [name, fields.get(name)]),
    ...made.map((name) => [name, null]),
  ]);
}

function checkNames(part, fields) {
  const checked = (name) => {
    if (typeof name !== "string") return name;
    if (fields.has(name)) return name.replace(SPECIAL, "\\$&");
    if (fields.has(splitAccessPath(name)[0])) return name;
    throw new Error(
      `Its rows have no field '${name}'. They have: ${[...fields.keys()].slice(0, 30).join(", ")}.`,
    );
  };
  for (const [key, value] of typeof part === "object" && part ? Object.entries(part) : []) {
    if (key === "field") part.field = checked(value);
    else if (key === "groupby" || key === "fold") part[key] = value.map(checked);
    else if (typeof value !== "string") checkNames(value, fields);
    else if (key === "filter" || key === "calculate")
      value.match(/(?<=\bdatum\.)[\p{L}\d_$]+/gu)?.forEach(checked);
  }
}

function checkType({ type, field }, fields) {
  // Vega-Lite also takes capitals, and a type's first letter.
  const given = String(type).toLowerCase();
  const meant = TYPES.find((name) => name === given || name[0] === given);
  if (!meant) throw new Error(`There is no type '${type}'. Use one of: ${TYPES.join(", ")}.`);
  const value = fields?.get(field);
  if (meant === "temporal" && Number.isInteger(value) && value >= 1000 && value < 3000) {
    throw new Error(
      `'${field}' has numbers such as ${value}, which are no dates. Give it the type 'ordinal'.`,
    );
  }
}

/** A field without a type counts as names, so 1, 2 and 100 would be drawn evenly spaced. */
function checkAmounts({ x, y, theta }, fields) {
  const positions = [theta, y, x].filter((channel) => channel?.field || channel?.aggregate);
  if (positions.some(({ type, aggregate, bin }) => aggregate || bin || /^q/i.test(type))) return;
  const { field } =
    positions.find(
      ({ type, field, timeUnit }) => !type && !timeUnit && typeof fields?.get(field) === "number",
    ) ?? {};
  if (field) throw new Error(`Give '${field}' a type: 'quantitative' if its numbers are amounts.`);
}
