// Compiles TypeScript with `tsc`, one file at a time.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { SourceMap, createRequire } = require("node:module");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

const { Buffer, Error, JSON, Object, process } = globalThis;
const OPTIONS = "--target es2023 --lib es2023 --noResolve --skipLibCheck --moduleDetection force";
const DIAGNOSTIC = /^source\.ts\((\d+),\d+\): error TS(\d+): (.*)/gm;
// The compiler sees neither earlier blocks nor packages, so most of its complaints would be false.
// These say that a value does not fit a type which is declared in the file itself.
const MISMATCHES = [2322, 2345, 2353, 2551, 2554, 2561, 2739, 2740, 2741];
// These are the types and the constructor that it assumes for what it does not see.
const UNSEEN = /unknown|'\{\}'|Expected 0 arguments/;
let compiler;

/** The JavaScript, and how to get from a place in it to that in the source. */
function ofBlock(source, name) {
  // An import that this block does not use must stay, for the next.
  const { code, map } = compile(source, name, "--module preserve --verbatimModuleSyntax");
  const entries = new SourceMap(map);
  let start = 0;
  const lineStarts = source.split(/(?<=\n)/).map((line) => (start += line.length) - line.length);
  return {
    code,
    lineOf: (line, column) => entries.findEntry(line - 1, column - 1).originalLine + 1,
    offsetOf({ line, column }) {
      const { originalLine, originalColumn } = entries.findEntry(line - 1, column);
      return lineStarts[originalLine] + originalColumn || 0;
    },
  };
}

/** `format` is `commonjs` or `preserve`. With the map in the code, Node corrects its stacks. */
function ofFile(file, format) {
  const source = fs.readFileSync(file, "utf8").replace(/^\ufeff/, "");
  const { code, map } = compile(source, path.basename(file), `--module ${format}`);
  const json = JSON.stringify({ ...map, sources: [pathToFileURL(file).href] });
  const address = `data:application/json;base64,${Buffer.from(json).toString("base64")}`;
  return `${code}\n//# sourceMappingURL=${address}`;
}

function compile(source, name, options) {
  const cache = path.join(os.tmpdir(), ".cache");
  fs.mkdirSync(cache, { recursive: true });
  const folder = fs.mkdtempSync(path.join(cache, "typescript-"));
  const inFolder = (file) => path.join(folder, file);
  try {
    fs.writeFileSync(inFolder("source.ts"), source);
    const [fault] = faultsIn(folder, options);
    if (fault) {
      const line = source.split("\n")[fault.line - 1] ?? "";
      const message = `${name}:${fault.line}\n${line}\n${fault.kind}: ${fault.message}`;
      throw Object.assign(new Error(message), { isTheCompilers: true });
    }
    return {
      code: fs
        .readFileSync(inFolder("source.js"), "utf8")
        .replace(/\/\/# sourceMappingURL.*\s*$/, ""),
      map: JSON.parse(fs.readFileSync(inFolder("source.js.map"), "utf8")),
    };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** The first run writes the JavaScript. The others are needed only if that one complains. */
function faultsIn(folder, options) {
  const lenient = tsc(folder, `${options} --sourceMap --strict false`);
  if (!lenient.length) return [];
  const ofSyntax = tsc(folder, `${options} --noEmit --noCheck`);
  if (ofSyntax.length) return ofSyntax.map((each) => ({ ...each, kind: "SyntaxError" }));
  const isSure = ({ code, message }) => MISMATCHES.includes(code) && !UNSEEN.test(message);
  if (!lenient.some(isSure)) return [];
  // Some programs are right only in strict mode, and others only without it.
  const lines = tsc(folder, `${options} --noEmit --strict`)
    .filter(isSure)
    .map(({ line }) => line);
  const found = lenient.filter((each) => isSure(each) && lines.includes(each.line));
  return found.map((each) => ({ ...each, kind: "TypeError" }));
}

function tsc(folder, options) {
  compiler ??= findCompiler();
  const words = `source.ts ${OPTIONS} ${options} --ignoreConfig --pretty false`.split(" ");
  // Each of its threads counts toward the limit on processes.
  const env = { ...process.env, GOMAXPROCS: "1" };
  const { stdout, status, error, signal } = spawnSync(compiler, words, {
    cwd: folder,
    env,
    encoding: "utf8",
  });
  const found = [...(stdout ?? "").matchAll(DIAGNOSTIC)];
  if (status !== 0 && !found.length) {
    const message = `The TypeScript compiler failed: ${error?.message ?? signal ?? stdout}`;
    throw Object.assign(new Error(message), { isTheCompilers: true });
  }
  return found.map(([, line, code, message]) => ({ line: +line, code: +code, message }));
}

/** The program itself, since the script that comes with it would start a second Node. */
function findCompiler() {
  try {
    const its = createRequire(require.resolve("typescript/package.json"));
    const binary = its.resolve(
      `@typescript/typescript-${process.platform}-${process.arch}/package.json`,
    );
    return path.join(path.dirname(binary), "lib", process.platform === "win32" ? "tsc.exe" : "tsc");
  } catch {
    const message = "TypeScript needs its compiler. Run: npm install typescript@7";
    throw Object.assign(new Error(message), { isTheCompilers: true });
  }
}

module.exports = { ofBlock, ofFile };
