// Has `require` and `import` load a file of the work folder anew once it has changed.
// The exported `resolve` is a loader hook, which Node runs in a thread of its own.
"use strict";

const fs = require("node:fs");
const { Module, register } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");

const IS_OWN = /^\/(work|tmp)\//;
/** What each file held when it was loaded. */
const contents = new Map();
let version = 0;
let isRegistered = false;

function read(path) {
  try {
    return fs.readFileSync(path, "latin1");
  } catch {
    return null;
  }
}

/** Forgets them all if one has changed, since the others may hold on to that one. */
function forgetIfChanged() {
  if ([...contents].every(([path, content]) => read(path) === content)) return;
  for (const path of contents.keys()) delete Module._cache[path];
  contents.clear();
  Module._pathCache = Object.create(null);
  version++;
}

function watchRequire() {
  const [load, { load: loadFile }] = [Module._load, Module.prototype];
  Module._load = function (name, ...rest) {
    if (/^[./]/.test(name) && !rest[0]?.filename?.startsWith("/node_modules/")) forgetIfChanged();
    return load.call(this, name, ...rest);
  };
  Module.prototype.load = function (path) {
    if (IS_OWN.test(path)) contents.set(path, read(path));
    return loadFile.call(this, path);
  };
}

function beforeImport(name) {
  if (!/^([./]|file:)/.test(name)) return;
  forgetIfChanged();
  if (!isRegistered) register(pathToFileURL(__filename));
  isRegistered = true;
}

/** Node never forgets an imported address, so a changed file gets another. */
async function resolve(name, context, nextResolve) {
  const found = await nextResolve(name, context);
  const path = found.url.startsWith("file:") ? fileURLToPath(found.url) : "";
  if (!IS_OWN.test(path)) return found;
  forgetIfChanged();
  contents.set(path, read(path));
  const url = new URL(found.url);
  if (version) url.searchParams.set("version", version);
  return { ...found, url: url.href };
}

module.exports = { beforeImport, resolve, watchRequire };
