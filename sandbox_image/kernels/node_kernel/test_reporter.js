// Reports on `node:test` block by block. Node itself would report once, and then run no more tests.
"use strict";

const { createHook } = require("node:async_hooks");
const { inspect } = require("node:util");

const { Array, Error, Object, console, process, setImmediate, setTimeout } = globalThis;
const MILLISECONDS_TO_FINISH = 200;
const MARKS = { pass: "✔", fail: "✖", skipped: "-" };
let counts = { pass: 0, fail: 0, skipped: 0 };
let unfinished = 0;
let hasBegun = false;

/** Node calls this when the first test is declared. */
async function* report(events) {
  const closesTheRun = process.listeners("beforeExit").find(({ name }) => name === "exitHandler");
  if (closesTheRun) process.off("beforeExit", closesTheRun);
  hasBegun = true;
  const path = [];
  for await (const { type, data } of events) {
    if (type === "test:enqueue" && !data.nesting) unfinished++;
    if (type === "test:start") path.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    if (!data.nesting) unfinished--;
    const { error, type: kind } = data.details;
    if (kind === "suite" && (!error || error.failureType === "subtestsFailed")) continue;
    const outcome = data.skip || data.todo ? "skipped" : error ? "fail" : "pass";
    counts[outcome]++;
    yield `${MARKS[outcome]} ${path.slice(0, data.nesting + 1).join(" > ")}\n`;
    if (outcome === "fail") yield `${causeOf(error).replace(/^/gm, "    ")}\n`;
  }
}

function causeOf({ cause, message }) {
  if (cause instanceof Error) return `${cause.name}: ${cause.message}`.trim();
  return typeof cause === "string" || cause === undefined ? message : inspect(cause);
}

/** Prints the block's totals, if it had tests, and returns what went wrong. */
function conclude() {
  const { pass, fail, skipped } = counts;
  counts = { pass: 0, fail: 0, skipped: 0 };
  const total = pass + fail + skipped;
  if (total) console.log(`tests ${total}, pass ${pass}, fail ${fail}, skipped ${skipped}`);
  if (hasBegun) forgetHooks();
  if (unfinished) return "A test awaits a promise that never settles.";
  return fail && `${fail} of ${total} tests failed.`;
}

/** Such as `beforeEach`. They hang on the root of all tests, to which only a new hook leads. */
function forgetHooks() {
  let added;
  const watch = createHook({
    init: (_id, _type, _trigger, resource) => void (added ??= resource),
  }).enable();
  require("node:test").afterEach(() => {});
  watch.disable();
  for (const hooks of Object.values(added?.parentTest?.hooks ?? {}).filter(Array.isArray))
    hooks.length = 0;
}

/** Those that a failed block has declared must not be put down to the next. */
function afterTheRunningOnes(goOn, waited = 0) {
  if (!process.moduleLoadList.includes("NativeModule test")) return setImmediate(goOn);
  if ((!waited || unfinished) && waited < MILLISECONDS_TO_FINISH) {
    return setTimeout(afterTheRunningOnes, 20, goOn, waited + 20);
  }
  conclude();
  setImmediate(goOn);
}

module.exports = Object.assign(report, {
  afterTheRunningOnes,
  areStuck: () => unfinished > 0,
  conclude,
});
