// Waits for a line of JSON without an event loop, whose running dry is what ends a block.
"use strict";

const fs = require("node:fs");

// Taken now, because a block may declare these names for itself.
const { Buffer, JSON, process } = globalThis;

function readRequest(descriptor) {
  const chunks = [];
  do {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const size = fs.readSync(descriptor, chunk);
    if (size === 0) process.exit(0);
    chunks.push(chunk.subarray(0, size));
  } while (chunks.at(-1).at(-1) !== 0x0a);
  return JSON.parse(Buffer.concat(chunks));
}

module.exports = { readRequest };
