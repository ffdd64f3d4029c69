// Looks inside values: whether one is plain data, and its fingerprint if so.
"use strict";

const { types } = require("node:util");

const { ArrayBuffer, Map, Object, Set } = globalThis;
const MOST_ITEMS = 1_000;
const MOST_VALUES = 20_000;
const MOST_BYTES = 1 << 23;
const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype);
const PLAIN = new Set([Object, Array, Map, Set, Date, RegExp, Buffer].map((k) => k.prototype));

/** What a value holds, or null if V8's serializer would lose some of it. */
function partsOf(value) {
  if (typeof value === "function" || typeof value === "symbol") return null;
  if (typeof value !== "object" || value === null) return [];
  if (types.isProxy(value)) return null;
  const kind = Object.getPrototypeOf(value);
  if (!PLAIN.has(kind) && !(kind && Object.getPrototypeOf(kind) === TYPED_ARRAY)) return null;
  if (ArrayBuffer.isView(value)) return [];
  if (Array.isArray(value)) return value;
  if (types.isMap(value)) return [...value].flat();
  if (types.isSet(value)) return [...value];
  const parts = [];
  for (const key of Reflect.ownKeys(value)) {
    const property = Object.getOwnPropertyDescriptor(value, key);
    if (!("value" in property)) return null;
    parts.push(key, property.value);
  }
  return parts;
}

function isPlain(root) {
  const seen = new Set([root]);
  for (const value of seen) {
    const parts = partsOf(value);
    if (!parts) return false;
    for (const part of parts) {
      if (typeof part === "symbol" || Object(part) === part) seen.add(part);
    }
  }
  return true;
}

/** Null if it is not plain data. Of a large value, only a sample counts. */
function fingerprint(root) {
  const hash = require("node:crypto").createHash("sha1");
  const [values, texts] = [[root], []];
  for (let at = 0; at < values.length && at < MOST_VALUES; at++) {
    const value = values[at];
    const parts = partsOf(value);
    if (!parts) return null;
    if (ArrayBuffer.isView(value)) {
      const size = Math.min(value.byteLength, MOST_BYTES);
      hash.update(new Uint8Array(value.buffer, value.byteOffset, size));
    }
    const own = types.isDate(value) ? +value : Object(value) === value ? parts.length : value;
    texts.push(typeof value, `${own}`.slice(0, MOST_BYTES));
    const step = Math.ceil(parts.length / MOST_ITEMS) | 1; // odd, to meet keys and values
    for (let next = 0; next < parts.length && values.length < MOST_VALUES; next += step) {
      values.push(parts[next]);
    }
  }
  for (const text of texts) hash.update(`${text}\0`);
  return hash.digest("hex").slice(0, 8);
}

module.exports = { fingerprint, isPlain };
