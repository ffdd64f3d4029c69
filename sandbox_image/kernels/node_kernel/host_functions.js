// Lets a block call the functions that the host offers.
"use strict";

const fs = require("node:fs");

const { Buffer, Error, JSON, Map, Number, Object, Set, TypeError } = globalThis;
const RETURNS = 5;
const LARGEST_ARGUMENTS = 1_000_000;
const LONG_WHOLE_NUMBER = /(?<![.\d])\d{16,}(?![.\d])/;
// On the global object's prototype, they are not among the code's variables.
const INHERITED = Object.getPrototypeOf(globalThis);

let current = { functions: {} };
let calls = 0;

/** `functions` has the names of each one's parameters. `send` takes a message for the runner. */
function offer(functions, send) {
  for (const name of Object.keys(current.functions)) delete INHERITED[name];
  for (const name of Object.keys(functions)) {
    if (!Object.hasOwn(current.functions, name)) delete globalThis[name]; // as Node's own `fetch`
    const value = (...values) => call(name, values);
    Object.defineProperty(INHERITED, name, { value, writable: true, configurable: true });
  }
  current = { functions, send, unread: Buffer.alloc(0), isStopped: false };
}

function call(name, values) {
  const parameters = current.functions[name];
  if (!parameters) throw new Error(`The function ${name} is no longer offered.`);
  if (values.length > parameters.length)
    throw new TypeError(`${name} takes one value for each of: (${parameters.join(", ")})`);
  const named = Object.fromEntries(values.map((value, at) => [parameters[at], value]));
  const data = Buffer.from(JSON.stringify(named, plain));
  if (data.length > LARGEST_ARGUMENTS)
    throw new Error(`The arguments of ${name} may have up to 1 MB. Pass less at a time.`);
  const answer = current.isStopped ? {} : exchange(name, data);
  if (current.isStopped) throw new Error("The code was stopped.");
  if ("error" in answer) throw new Error(`${name}: ${answer.error}`);
  return answer.result;
}

function exchange(name, data) {
  current.send({ type: "call", number: ++calls, name, base64: data.toString("base64") });
  const line = nextLine();
  const answer = JSON.parse(line, LONG_WHOLE_NUMBER.test(line) ? exact : undefined);
  current.isStopped = Boolean(answer.is_stopped);
  return answer;
}

function nextLine() {
  const chunks = [current.unread];
  while (!chunks.at(-1).includes(0x0a)) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    chunks.push(chunk.subarray(0, fs.readSync(RETURNS, chunk)));
  }
  const data = Buffer.concat(chunks);
  const end = data.indexOf(0x0a);
  current.unread = data.subarray(end + 1);
  return data.toString("utf8", 0, end);
}

/** JSON would refuse the first, and leave the others empty. */
function plain(_, value) {
  if (typeof value === "bigint") return `${value}`;
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

/** JSON.parse has rounded a whole number that is too long for JavaScript's. */
function exact(_, value) {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
  throw new Error("The result has a number that is too long for JavaScript. Use Python.");
}

module.exports = { offer };
