// Runs blocks of JavaScript in one global scope, as a browser's console does.
"use strict";

const fs = require("node:fs");
const inspector = require("node:inspector");
const { Module, createRequire } = require("node:module");
const { inspect, types } = require("node:util");
const { watchRequire } = require("./changed_files");
const { COMPLETED, asFailure, asScript, provideImport } = require("./modules");
const outline = require("./outline");
const random = require("./random");
const { watchTables } = require("./tables");
const { Variables } = require("./variables");

const REQUESTS = 3;
const MESSAGES = 4;
const CHUNK_BYTES = 45_000; // encoded, it fits a pipe
const LONGEST_TEXT = 10_000;
const LONGEST_VALUE = 100_000;
const REDECLARED = "Names last from block to block. Use another, or the same keyword as before.";

// Taken now, because a block may declare these names for itself.
const { Buffer, JSON, clearTimeout, process, setImmediate } = globalThis;

// The inspector's REPL mode is what allows top-level await, and declaring a const again.
const session = new inspector.Session();
const sources = new Map();
const timers = new Set();
let block = null;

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
  main.filename = `${process.cwd()}/main.js`;
  Object.assign(globalThis, {
    require: Object.assign(createRequire(main.filename), { main }),
    module: main,
    exports: main.exports,
    __filename: main.filename,
    __dirname: process.cwd(),
  });
  provideImport(main.filename);
  watchRequire();
  watchTables(() => block?.printsInFull);
  Object.defineProperty(globalThis, COMPLETED, {
    value: (count) => (block ? (block.completed = count) : count),
  });
  // Timers are tracked so that those of a failed block don't fire during the next one.
  for (const name of ["setTimeout", "setInterval"]) {
    globalThis[name] = new Proxy(globalThis[name], {
      apply(start, _, parameters) {
        const timer = start(...parameters);
        timers.add(timer);
        return timer;
      },
    });
  }
}

function readRequest() {
  const chunks = [];
  do {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const size = fs.readSync(REQUESTS, chunk);
    if (size === 0) process.exit(0);
    chunks.push(chunk.subarray(0, size));
  } while (chunks.at(-1).at(-1) !== 0x0a);
  return JSON.parse(Buffer.concat(chunks));
}

function awaitNextBlock() {
  post("Runtime.releaseObjectGroup", { objectGroup: "block" });
  // One turn of the event loop lets an interrupt that came too late for the last block pass by.
  setImmediate(run, readRequest());
}

function run(request) {
  const { block: number, full_output: fullOutput, watched = [] } = request;
  block = { number, fullOutput, watched, completed: 0, settled: false, open: countOpen() };
  block.printsInFull = request.prints_in_full;
  try {
    switch (request.type) {
      case "execute":
        return evaluate(request.code, `block-${request.number}.js`, request.seed);
      case "restore":
        variables.load(request.path);
        return finish({ status: "ok" });
      case "bind":
        return evaluate(variables.codeToBind(request.names, request.is_last), "saved.js");
      case "save":
        return finish({ status: "ok", report: variables.save(request.path, request.room) });
      case "parse":
        return finish({ status: "ok", report: outline.ofCode(request.code, request.error) });
    }
  } catch (error) {
    finish({ status: "error", error: `${error.stack}` });
  }
}

function evaluate(code, name, seed) {
  const current = block;
  let script;
  sources.set(name, code.split("\n"));
  random.begin(seed);
  Object.assign(current, { code, tree: { body: [] }, statements: [] });
  try {
    current.tree = outline.parse(code);
    current.statements = outline.statements(code, current.tree);
    script = asScript(code, current.tree);
  } catch (error) {
    script = asFailure(code, error);
  }
  // Now, in case the block ends this process.
  sendInChunks(current.number, "outline", JSON.stringify(current.statements));
  const parameters = {
    expression: `${script}\n//# sourceURL=${name}`,
    replMode: true,
    objectGroup: "block",
  };
  session.post("Runtime.evaluate", parameters, (failure, answer) => {
    if (block !== current) return;
    if (failure) return finish({ status: "error", error: failure.message });
    const { result, exceptionDetails } = answer;
    if (exceptionDetails) {
      return fail(dereference(result), name, exceptionDetails.lineNumber + 1);
    }
    current.value = dereference(result);
    current.settled = !types.isPromise(current.value);
    if (!current.settled) {
      current.value.then(
        (value) => Object.assign(current, { value, settled: true }),
        (error) => block === current && fail(error),
      );
    }
  });
}

/** A block is over when nothing is left to wait for, just as a script is. */
function finishWhenIdle() {
  if (!block.settled) {
    return finish({ status: "error", error: "The code awaits a promise that never settles." });
  }
  if (process.exitCode) {
    return finish({ status: "error", error: `The code set the exit code ${process.exitCode}.` });
  }
  const silent = block.value === undefined || timers.has(block.value);
  finish({ status: "ok", value: silent ? null : asValue(block.value) });
}

function asValue(value) {
  if (block.fullOutput) return inspect(value, { maxArrayLength: null, maxStringLength: null });
  if (!block.printsInFull) return shorten(inspect(value));
  return shorten(inspect(value, { maxArrayLength: 256, maxStringLength: null }), LONGEST_VALUE);
}

function fail(error, name, line) {
  if (!types.isNativeError(error)) {
    return finish({ status: "error", error: shorten(`Uncaught ${inspect(error)}`) });
  }
  const isOurs = (text) => /^\s+at /.test(text) && !/block-\d+\.js|\/work\/(?!\(import)/.test(text);
  const stack = `${error.stack}`.split("\n").filter((text) => !isOurs(text));
  [, name = name, line = line] = /(block-\d+\.js):(\d+)/.exec(stack.join("\n")) ?? [];
  const source = sources.get(name)?.[line - 1];
  const place = source === undefined ? [] : [`${name}:${line}`, source];
  const hint = /has already been declared/.test(error.message) ? [REDECLARED] : [];
  finish({ status: "error", error: shorten([...place, ...stack, ...hint].join("\n")) });
}

function finish({ value, report, ...ending }) {
  if (block === null) return;
  const ended = block;
  const { number, open } = block;
  block = null;
  process.exitCode = undefined;
  timers.forEach((timer) => clearTimeout(timer));
  timers.clear();
  setImmediate(() => {
    // A server or a child that a failed block left would keep every later block from ending.
    const restart = countOpen() > open;
    sendInChunks(number, "value", value);
    sendInChunks(number, "report", JSON.stringify(ended.tree ? reportOn(ended) : report));
    send({ type: "done", block: number, restart, ...ending });
    awaitNextBlock();
  });
}

function reportOn(ended) {
  try {
    const { completed } = ended;
    return { ...variables.afterBlock(ended), completed, is_random: random.wasUsed() };
  } catch {} // the block may have changed anything that this relies on
}

function sendInChunks(number, stream, text) {
  const data = Buffer.from(text ?? "");
  for (let start = 0; start < data.length; start += CHUNK_BYTES) {
    const base64 = data.toString("base64", start, start + CHUNK_BYTES);
    send({ type: "chunk", block: number, stream, base64 });
  }
}

function send(message) {
  fs.writeFileSync(MESSAGES, `${JSON.stringify(message)}\n`);
}

/** How many things keep the event loop alive, apart from requests that end by themselves. */
function countOpen() {
  return process.getActiveResourcesInfo().filter((kind) => !/Req|Immediate/.test(kind)).length;
}

function shorten(text, longest = LONGEST_TEXT) {
  if (text.length <= longest) return text;
  return `${text.slice(0, longest / 2)}\n[...]\n${text.slice(-longest / 2)}`;
}

// Unwritten output would be lost to a kill, or would pile up during a loop that never yields.
for (const stream of [process.stdout, process.stderr]) stream._handle.setBlocking(true);
session.connect();
const dereference = makeDereferencer();
provideScriptGlobals();
const variables = new Variables(() => post("Runtime.globalLexicalScopeNames", {}).names);
process.on("beforeExit", finishWhenIdle);
process.on("uncaughtException", (error) => fail(error));
process.on("SIGINT", () => finish({ status: "error" }));
awaitNextBlock();
