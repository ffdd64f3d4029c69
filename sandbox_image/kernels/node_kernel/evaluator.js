// Runs blocks of JavaScript and TypeScript in one global scope, as a browser's console does.
"use strict";

const inspector = require("node:inspector");
const { Module, createRequire } = require("node:module");
const { inspect, types } = require("node:util");
const attachments = require("./attachments");
const { shorten } = require("./display");
const { COMPLETED, asFailure, asScript, provideImport } = require("./modules");
const outline = require("./outline");
const { watchRequire } = require("./own_files");
const tests = require("./test_reporter");

const PLACE = /(block-\d+\.[jt]s):(\d+)(?::(\d+))?/g;
const REDECLARED = "Names last from block to block. Use another, or the same keyword as before.";

// Taken now, because a block may declare these names for itself.
const { Object, clearTimeout, process } = globalThis;
const FOLDER = process.cwd();

// The inspector's REPL mode is what allows top-level await, and declaring a const again.
const session = new inspector.Session();
/** Each block's lines, and for TypeScript the line that a compiled place comes from. */
const sources = new Map();
const timers = new Set();
let display, dereference;
let block = null;

function start(ownDisplay) {
  // Unwritten output would be lost to a kill, or would pile up during a loop that never yields.
  for (const stream of [process.stdout, process.stderr]) stream._handle.setBlocking(true);
  session.connect();
  [display, dereference] = [ownDisplay, makeDereferencer()];
  provideScriptGlobals();
  process.on("beforeExit", finishWhenIdle);
  process.on("uncaughtException", (error) => fail(error));
  process.on("unhandledRejection", (error) => fail(error));
  process.on("SIGINT", () => finish({ status: "error" }));
}

/** The block as JavaScript, with its tree and its statements, or else with its `fault`. */
function prepare(source, name) {
  const program = { code: source, tree: { body: [] }, statements: [], completed: 0 };
  try {
    if (name.endsWith(".ts")) Object.assign(program, require("./typescript").ofBlock(source, name));
    program.tree = outline.parse(program.code);
    program.statements = outline.statements(program, source);
  } catch (fault) {
    program.fault = fault;
  }
  return program;
}

/** `onEnd` gets the status with the error or the value's text, and what `prepare` gave. */
function evaluate(source, { name, onOutline, onEnd }) {
  const program = prepare(source, name);
  const current = (block = { program, onEnd, settled: false, open: countOpen() });
  process.exitCode = undefined;
  sources.set(name, { lines: source.split("\n"), lineOf: program.lineOf });
  onOutline?.(program.statements);
  if (program.fault?.isTheCompilers)
    return finish({ status: "error", error: program.fault.message });
  const script = program.fault ? asFailure(program) : asScript(program, attachments.isATable);
  const expression = `${script}\n//# sourceURL=${name}`;
  session.post(
    "Runtime.evaluate",
    { expression, replMode: true, objectGroup: "block" },
    (failure, answer) => {
      if (block !== current) return;
      if (failure) return finish({ status: "error", error: failure.message });
      const { result, exceptionDetails: thrown } = answer;
      if (thrown) return fail(dereference(result), `${name}:${thrown.lineNumber + 1}`);
      current.value = dereference(result);
      current.settled = !types.isPromise(current.value);
      if (!current.settled) {
        current.value.then(
          (value) => Object.assign(current, { value, settled: true }),
          (error) => block === current && fail(error),
        );
      }
    },
  );
}

const lexicalNames = () => post("Runtime.globalLexicalScopeNames", {}).names;

function post(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

/** Returns a function that turns the inspector's handle on a value back into the value. */
function makeDereferencer() {
  const box = (globalThis.box = {});
  const { objectId } = post("Runtime.evaluate", { expression: "box" }).result;
  delete globalThis.box;
  return ({ value, unserializableValue, objectId: id }) => {
    post("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: "function (value) { this.value = value; }",
      arguments: [{ value, unserializableValue, objectId: id }],
    });
    return box.value;
  };
}

function provideScriptGlobals() {
  const main = new Module(".");
  main.filename = `${FOLDER}/main.js`;
  const apply = (load, _, [name]) => attachments.tableIn(name) ?? load(name);
  Object.assign(globalThis, {
    require: new Proxy(Object.assign(createRequire(main.filename), { main }), { apply }),
    module: main,
    exports: main.exports,
    __filename: main.filename,
    __dirname: FOLDER,
  });
  provideImport(main.filename);
  watchRequire();
  display.provide();
  Object.defineProperty(globalThis, COMPLETED, {
    value: (count) => (block ? (block.program.completed = count) : count),
  });
  // Timers are tracked so that those of a failed block don't fire during the next one.
  for (const name of ["setTimeout", "setInterval"]) {
    globalThis[name] = new Proxy(globalThis[name], {
      apply(startTimer, _, parameters) {
        const timer = startTimer(...parameters);
        timers.add(timer);
        return timer;
      },
    });
  }
}

/** A block is over when nothing is left to wait for, just as a script is. */
function finishWhenIdle() {
  const error =
    tests.conclude() ||
    (!block.settled && "The code awaits a promise that never settles.") ||
    (process.exitCode && `The code set the exit code ${process.exitCode}.`);
  if (error) return finish({ status: "error", error });
  try {
    const isSilent = block.value === undefined || timers.has(block.value);
    finish({ status: "ok", value: isSilent ? null : display.present(block.value) });
  } catch (fault) {
    fail(fault);
  }
}

/** `place` is where it was thrown, in case its stack does not say. */
function fail(error, place = "") {
  if (!types.isNativeError(error)) {
    return finish({ status: "error", error: shorten(`Uncaught ${inspect(error)}`) });
  }
  const isUsers = (text) =>
    text.match(PLACE) || (text.includes(FOLDER) && !text.includes("(import)"));
  const lines = `${error.stack}`
    .split("\n")
    .filter((text) => !/^\s+at /.test(text) || isUsers(text));
  const stack = asWritten(lines.join("\n"));
  const [[, name, line] = []] = `${stack} ${asWritten(place)}`.matchAll(PLACE);
  const source = sources.get(name)?.lines[line - 1];
  const heading = source === undefined ? [] : [`${name}:${line}`, source];
  const hint = /has already been declared/.test(error.message) ? [REDECLARED] : [];
  finish({ status: "error", error: shorten([...heading, stack, ...hint].join("\n")) });
}

/** Puts the lines of a TypeScript block in place of those that it was compiled to. */
function asWritten(text) {
  return text.replace(PLACE, (place, name, line, column = Infinity) => {
    const original = sources.get(name)?.lineOf?.(+line, +column);
    return original ? `${name}:${original}` : place;
  });
}

function finish(ending) {
  if (block === null) return;
  const { program, onEnd, open } = block;
  block = null;
  timers.forEach((timer) => clearTimeout(timer));
  timers.clear();
  tests.afterTheRunningOnes(() => {
    process.exitCode = undefined;
    // A server, a child or a test that a failed block left would hold up every later block.
    const restart = countOpen() > open || tests.areStuck();
    post("Runtime.releaseObjectGroup", { objectGroup: "block" });
    onEnd({ ...ending, restart }, program);
  });
}

/** How many things keep the event loop alive, apart from requests that end by themselves. */
function countOpen() {
  return process.getActiveResourcesInfo().filter((kind) => !/Req|Immediate/.test(kind)).length;
}

module.exports = { evaluate, lexicalNames, prepare, start };
