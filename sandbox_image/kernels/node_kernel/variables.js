// Finds which variables a block has read and changed, and saves them for the next sandbox.
"use strict";

const fs = require("node:fs");
const v8 = require("node:v8");
const vm = require("node:vm");
const attachments = require("./attachments");
const { declaredBy, isADefinition, rootOf, visit, wordsIn } = require("./outline");
const { fingerprint, isPlain } = require("./values");

const { Array, JSON, Map, Object, Set, process } = globalThis;
const PATCHES = "<patches>"; // stands for what code has assigned inside libraries and built-ins
const FOLDER = "<folder>";
const ABSENT = "";
const SAVED = "__saved";
const ROOM_FOR_THE_REST = 1 << 20;

class Variables {
  #lexicalNames;
  #builtIn = new Set(Object.getOwnPropertyNames(globalThis));
  #keywords = new Map();
  /** The functions and libraries that their own statement would make again, with its source. */
  #definitions = new Map();
  #fingerprints = new Map();
  #hasPatches = false;
  #folder = process.cwd();
  /** What has been loaded, and is yet to be bound. */
  #saved = null;

  constructor(lexicalNames) {
    this.#lexicalNames = lexicalNames;
  }

  /** `watched` are reported on in any case. */
  afterBlock({ code, tree, statements, completed }, watched) {
    const values = this.#values();
    tree.body.forEach((node, at) => this.#noteDeclarations(node, code, values, at < completed));
    const named = statements.flatMap(({ reads, binds }) => [...reads, ...binds]);
    const reads = new Set(named.filter((name) => values.has(name)));
    for (const name of reads) {
      if (typeof values.get(name) !== "function") continue;
      const source = Function.prototype.toString.call(values.get(name));
      wordsIn(source).forEach((word) => values.has(word) && reads.add(word));
    }
    const altered = new Set(statements.flatMap(({ alters }) => alters));
    const changed = Object.create(null);
    const fresh = [...values.keys()].filter((name) => !this.#fingerprints.has(name));
    for (const name of new Set([...reads, ...fresh, ...watched])) {
      const isDefined = this.#isAsDefined(name, values);
      const value = isDefined ? this.#definitions.get(name).source : values.get(name);
      const now = value === undefined ? ABSENT : fingerprint(value);
      const mayDiffer = now === null || (altered.has(name) && !isDefined);
      if (mayDiffer || now !== this.#fingerprints.get(name) || watched.includes(name)) {
        changed[name] = now;
      }
      this.#fingerprints.set(name, now);
    }
    delete changed[PATCHES];
    if (this.#patches(tree, values)) [changed[PATCHES], this.#hasPatches] = [null, true];
    const folder = fs.readlinkSync("/proc/self/cwd");
    if (folder !== this.#folder || watched.includes(FOLDER)) changed[FOLDER] = fingerprint(folder);
    this.#folder = folder;
    return { reads: [...reads, FOLDER], changed };
  }

  /** Those of these names that exist, or all, each with its value. A library is no variable. */
  among(names) {
    const values = this.#values();
    const isALibrary = (name) => this.#definitions.get(name)?.isOwn === false;
    return [...values].filter(([name]) => (names?.includes(name) ?? true) && !isALibrary(name));
  }

  /** Report its size, and what the host must know to make the rest again. */
  save(path, room) {
    const values = this.#values();
    const [data, definitions, sizes] = [new Map(), new Map(), new Map()];
    for (const [name, { source }] of this.#definitions) {
      if (this.#isAsDefined(name, values)) definitions.set(name, source);
    }
    room -= ROOM_FOR_THE_REST;
    for (const [name, value] of values) {
      if (definitions.has(name) || !(sizes.has(value) || isPlain(value))) continue;
      const size = sizes.has(value) ? 0 : v8.serialize(value).length;
      if (2 * size > room) continue; // the whole is in memory while it is written
      room -= 2 * size;
      sizes.set(value, size);
      data.set(name, value);
    }
    const [keywords, tables] = [this.#keywords, attachments.versions()];
    // V8 leaves a hidden property out.
    const columns = [...data.values()]
      .filter((value) => Array.isArray(value) && value.columns)
      .map((rows) => [rows, rows.columns]);
    const saved = { data, definitions, keywords, tables, columns, folder: process.cwd() };
    fs.mkdirSync(require("node:path").dirname(path), { recursive: true });
    fs.writeFileSync(path, v8.serialize(saved));
    const unsaved = [...values.keys()].filter((name) => !data.has(name) && !definitions.has(name));
    // Closures and private fields hide what they hold, so it may be any object.
    const isAnObject = (name) => Object(values.get(name)) === values.get(name);
    const held = unsaved.length ? [...data.keys(), ...definitions.keys()].filter(isAnObject) : [];
    const isAsSeen = (name) => fingerprint(data.get(name)) === this.#fingerprints.get(name);
    const unseen = [...data.keys()].filter((name) => isAnObject(name) && !isAsSeen(name));
    if (this.#hasPatches) unsaved.push(PATCHES);
    return { size: fs.statSync(path).size, unsaved, held, changed_unseen: unseen };
  }

  load(path) {
    this.#saved = v8.deserialize(fs.readFileSync(path));
    for (const [rows, names] of this.#saved.columns ?? [])
      rows.columns ?? attachments.withColumns(rows, names);
    fs.unlinkSync(path);
  }

  /** Code, since nothing else can make a `const`. The last time, it binds all but those named. */
  codeToBind(names, isLast) {
    const { data, definitions, keywords, tables, folder } = this.#saved;
    const take = (waiting) => {
      const due = new Map([...waiting].filter(([name]) => names.includes(name) !== isLast));
      for (const name of due.keys()) waiting.delete(name);
      return due;
    };
    const [values, sources] = [take(data), new Set(take(definitions).values())];
    Object.defineProperty(globalThis, SAVED, { value: values, configurable: true });
    const declarations = [...values.keys()].map((name) => {
      const key = JSON.stringify(name);
      const isATable = tables?.has(name) && attachments.expect(name, tables.get(name));
      const target =
        keywords.has(name) && !isATable ? `${keywords.get(name)} ${name}` : `globalThis[${key}]`;
      return `${target} = ${SAVED}.get(${key})`;
    });
    if (isLast) {
      process.chdir(folder);
      this.#saved = null;
    }
    return [...sources, ...declarations, `void delete globalThis.${SAVED}`].join("\n;");
  }

  #values() {
    const values = new Map();
    for (const name of Object.getOwnPropertyNames(globalThis)) {
      const isOwn = !this.#builtIn.has(name) || this.#keywords.has(name);
      if (!isOwn || attachments.isUnused(name)) continue;
      values.set(name, Object.getOwnPropertyDescriptor(globalThis, name).value);
    }
    for (const name of this.#lexicalNames()) {
      try {
        values.set(name, vm.runInThisContext(name));
      } catch {} // its declaration failed
    }
    return values;
  }

  #noteDeclarations(node, code, values, hasRun) {
    const isHoisted = node.type === "FunctionDeclaration";
    for (const [name, keyword] of Object.entries(declaredBy(node))) {
      if (!values.has(name) || !(hasRun || isHoisted)) continue;
      this.#keywords.set(name, keyword);
      this.#definitions.delete(name); // the latest comes last
      const [value, source] = [values.get(name), code.slice(node.start, node.end)];
      const isOwn = typeof value === "function" && source.includes(`${value}`);
      const isALibrary = /\b(require|import)\b/.test(source) && !isPlain(value);
      if (isADefinition(node) && (isOwn || isALibrary)) {
        this.#definitions.set(name, { value, source, isOwn });
      }
    }
  }

  #isAsDefined(name, values) {
    const { value, isOwn } = this.#definitions.get(name) ?? {};
    if (!value || value !== values.get(name)) return false;
    return !isOwn || Object.keys(value).length + Object.keys(value.prototype ?? {}).length === 0;
  }

  #patches(tree, values) {
    let found = false;
    visit(tree, ({ type, left }) => {
      if (type !== "AssignmentExpression" || left.type !== "MemberExpression") return;
      const root = rootOf(left);
      const isALibrary = this.#isAsDefined(root, values);
      found ||= isALibrary || (this.#builtIn.has(root) && !values.has(root));
    });
    return found;
  }
}

module.exports = { Variables };
