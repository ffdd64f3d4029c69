// Makes Math.random follow from the block's seed, so that the block can be run again.
"use strict";

let [a, b, c, count] = [0, 0, 0, 0];
let wasUsed = false;

/** The generator known as SFC32. */
function next() {
  const result = (a + b + count++) | 0;
  count |= 0;
  [a, b] = [b ^ (b >>> 9), (c + (c << 3)) | 0];
  c = (((c << 21) | (c >>> 11)) + result) | 0;
  return result >>> 0;
}

const unseeded = Math.random;
Math.random = function random() {
  wasUsed = true;
  return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
};

/** `seed` has 32 hexadecimal digits, or none. */
function begin(seed) {
  const part = (at) => (seed ? parseInt(seed.slice(at, at + 8), 16) : unseeded() * 2 ** 32) | 0;
  [a, b, c, count] = [0, 8, 16, 24].map(part);
  for (let round = 0; round < 16; round++) next();
  wasUsed = false;
}

module.exports = { begin, wasUsed: () => wasUsed };
