// Loads the code's own files: anew once they have changed, and compiled if they are TypeScript.
// The exported `resolve` and `load` are loader hooks, which Node runs in a thread of its own.
"use strict";

const fs = require("node:fs");
const { Module, register } = require("node:module");
const { dirname, resolve: resolvePath } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");

const isOwn = (path) =>
  Boolean(path) && !/[\\/]node_modules[\\/]/.test(path) && !path.startsWith(__dirname);
const { process } = globalThis;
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

/** TypeScript names `util.ts` as `./util` or as `./util.js`. */
function asTypeScript(name, folder) {
  if (!/^[./]/.test(name)) return name;
  const isAFile = (each) =>
    fs.statSync(resolvePath(folder, each), { throwIfNoEntry: false })?.isFile();
  const names = [name, `${name.replace(/\.js$/, "")}.ts`, `${name}/index.ts`];
  return names.find(isAFile) ?? name;
}

function watchRequire() {
  const [loadByName, { load: loadFile }] = [Module._load, Module.prototype];
  Module._extensions[".ts"] = (module, path) => {
    process.setSourceMapsEnabled(true);
    module._compile(require("./typescript").ofFile(path, "commonjs"), path);
  };
  Module._load = function (name, ...rest) {
    const from = rest[0]?.filename;
    if (!(/^[./]/.test(name) && isOwn(from))) return loadByName.call(this, name, ...rest);
    forgetIfChanged();
    return loadByName.call(
      this,
      /\.js$/.test(name) ? asTypeScript(name, dirname(from)) : name,
      ...rest,
    );
  };
  Module.prototype.load = function (path) {
    if (isOwn(path)) contents.set(path, read(path));
    return loadFile.call(this, path);
  };
}

function beforeImport(name) {
  if (!/^([./]|file:)/.test(name)) return;
  forgetIfChanged();
  process.setSourceMapsEnabled(true);
  if (!isRegistered) register(pathToFileURL(__filename));
  isRegistered = true;
}

/** Node never forgets an imported address, so a changed file gets another. */
async function resolve(name, context, nextResolve) {
  const from = context.parentURL?.startsWith("file:") && fileURLToPath(context.parentURL);
  const found = await nextResolve(from ? asTypeScript(name, dirname(from)) : name, context);
  const path = found.url.startsWith("file:") ? fileURLToPath(found.url) : "";
  if (!isOwn(path)) return found;
  forgetIfChanged();
  contents.set(path, read(path));
  const url = new URL(found.url);
  if (version) url.searchParams.set("version", version);
  return { ...found, url: url.href };
}

async function load(url, context, nextLoad) {
  if (!/^file:[^?]*\.m?ts(\?|$)/.test(url)) return nextLoad(url, context);
  const source = require("./typescript").ofFile(fileURLToPath(url), "preserve");
  return { format: "module", source, shortCircuit: true };
}

module.exports = { beforeImport, load, resolve, watchRequire };
