// Takes jobs from the runner, one at a time, and says how each ended.
"use strict";

const fs = require("node:fs");
const attachments = require("./attachments");
const { Display } = require("./display");
const evaluator = require("./evaluator");
const helpers = require("./helpers");
const hostFunctions = require("./host_functions");
const outline = require("./outline");
const random = require("./random");
const { readRequest } = require("./requests");
const { Variables } = require("./variables");

const REQUESTS = 3;
const MESSAGES = 4;
const CHUNK_BYTES = 45_000; // encoded, it fits a pipe

// Taken now, because a block may declare these names for itself.
const { Buffer, JSON, Object, setImmediate } = globalThis;

function awaitNextJob() {
  // One turn of the event loop lets an interrupt that came too late for the last block pass by.
  setImmediate(run, readRequest(REQUESTS));
}

function run(request) {
  const done = (ending) => finish(request.block, ending);
  try {
    switch (request.type) {
      case "execute":
        return execute(request, done);
      case "restore":
        variables.load(request.path);
        return done({ status: "ok" });
      case "bind":
        return bind(request, done);
      case "save":
        return done({ status: "ok", report: variables.save(request.path, request.room) });
      case "export":
        return done({ status: "ok", report: exported(request) });
      case "describe":
        return done({
          status: "ok",
          report: require("./previews").previewsOf(variables.among(), Infinity),
        });
      case "parse":
        return done({ status: "ok", report: parse(request) });
    }
  } catch (error) {
    done({ status: "error", error: `${error.stack}` });
  }
}

function execute(request, done) {
  const { block, code, is_typescript: isTypeScript } = request;
  random.begin(request.seed);
  attachments.offer(helpers.tablesOf(request.tables), evaluator.lexicalNames);
  hostFunctions.offer(request.functions, (message) => send({ block, ...message }));
  display.begin({
    keepsItsValue: Boolean(request.result),
    draws: request.draw,
    fullOutput: request.full_output,
    printsInFull: request.prints_in_full,
    roomForRows: request.room_for_rows,
  });
  evaluator.evaluate(code, {
    name: `block-${request.number}.${isTypeScript ? "ts" : "js"}`,
    // Now, in case the block ends this process.
    onOutline: (statements) => sendInChunks(block, "outline", JSON.stringify(statements)),
    onEnd(ending, program) {
      if (display.tables.length) sendInChunks(block, "tables", JSON.stringify(display.tables));
      const report = reportOn(program, request.watched, request.wants_previews);
      done({ ...ending, report, read_as_attached: [...attachments.required] });
    },
  });
}

function bind({ names, is_last: isLast }, done) {
  evaluator.evaluate(variables.codeToBind(names, isLast), {
    name: "saved.js",
    onEnd: (ending, program) => done({ ...ending, report: reportOn(program, []) }),
  });
}

function exported({ name, path, room }) {
  const found = name ? variables.among([name]).map(([, value]) => value) : display.onlyValue;
  if (!found.length) return { others: variables.among().map(([other]) => other) };
  return require("./exports").write(found[0], path, room);
}

function parse({ code, error, is_typescript: isTypeScript }) {
  const { statements } = evaluator.prepare(code, isTypeScript ? "block.ts" : "block.js");
  return { statements, completed: outline.countBefore(statements, code, error) };
}

function reportOn(program, watched, wantsPreviews = false) {
  try {
    const effects = variables.afterBlock(program, watched);
    if (wantsPreviews) {
      const changed = variables.among(Object.keys(effects.changed));
      effects.previews = require("./previews").previewsOf(changed);
    }
    return { ...effects, completed: program.completed, is_random: random.wasUsed() };
  } catch {} // the block may have changed anything that this relies on
}

function finish(block, { value, report, ...ending }) {
  sendInChunks(block, "value", value);
  sendInChunks(block, "report", JSON.stringify(report));
  send({ type: "done", block, ...ending });
  awaitNextJob();
}

function sendInChunks(block, stream, text) {
  const data = Buffer.from(text ?? "");
  for (let start = 0; start < data.length; start += CHUNK_BYTES) {
    const base64 = data.toString("base64", start, start + CHUNK_BYTES);
    send({ type: "chunk", block, stream, base64 });
  }
}

function send(message) {
  fs.writeFileSync(MESSAGES, `${JSON.stringify(message)}\n`);
}

const display = new Display(helpers.drawChart);
evaluator.start(display);
const variables = new Variables(evaluator.lexicalNames);
awaitNextJob();
