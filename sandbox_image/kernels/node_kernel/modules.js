// Lets a block use `import` and `export`, which only a module may, by rewriting them in place.
"use strict";

const { isBuiltin } = require("node:module");
const vm = require("node:vm");
const { tableIn } = require("./attachments");
const { beforeImport } = require("./own_files");
const { declaredBy, visit } = require("./outline");

const { Object, process } = globalThis;
const IMPORT = "__import";
const COMPLETED = "__completed";
const quote = JSON.stringify;

/** Makes the function that stands in for `import()`, which resolves names from the work folder. */
function provideImport(filename) {
  const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  const { emitWarning } = process;
  process.emitWarning = (warning, ...rest) =>
    /USE_MAIN_CONTEXT/.test(warning) || emitWarning(warning, ...rest);
  const load = vm.runInThisContext("(name, options) => import(name, options)", {
    filename: `${process.cwd()}/(import)`,
    importModuleDynamically,
  });
  const value = async (name, options, needed = []) => {
    beforeImport(`${name}`);
    const table = tableIn(name);
    const loaded = table
      ? { default: table }
      : withCommonJsNames(await load(name, options), `${name}`);
    const missing = needed.find((key) => !(key in loaded));
    if (missing) throw new SyntaxError(`'${name}' does not provide an export named '${missing}'`);
    return loaded;
  };
  value.meta = { url: `file://${filename}`, filename, dirname: process.cwd() };
  Object.defineProperty(globalThis, IMPORT, { value });
}

/** As TypeScript and bundlers have it. Node finds few of the names in a package such as lodash. */
function withCommonJsNames(loaded, name) {
  const isAPackage = /^[@\w]/.test(name) && !isBuiltin(name) && !name.includes(":");
  if (!isAPackage || Object(loaded.default) !== loaded.default) return loaded;
  return Object.create(loaded.default, Object.getOwnPropertyDescriptors({ ...loaded }));
}

/** The code as a script that counts its completed statements, with every line where it was. */
function asScript(program, isATable) {
  const { code, tree } = program;
  const edits = tree.body.flatMap((node) => asAssignment(node, isATable));
  if (/\b(import|export)\b/.test(code)) visit(tree, (node) => edits.push(...edit(node, program)));
  tree.body.forEach(({ end }, at) => {
    // A declaration, since any other statement would become the block's value.
    const text = `;const {} = ${COMPLETED}(${at + 1});`;
    if (!tree.body[at + 1]?.directive) edits.push({ start: end, end, text });
  });
  return apply(edits, code);
}

/** For code that cannot be parsed. V8 would blame the first `import`, wherever the mistake is. */
function asFailure({ code, fault: error }) {
  if (!/^\s*import\s/m.test(code) || !error.loc) return code;
  return `${"\n".repeat(error.loc.line - 1)}throw new SyntaxError(${quote(error.message)})`;
}

/** A `const df` would hide that table from its own statement, and for good if that failed. */
function asAssignment(statement, isATable) {
  const { type, start, kind } = statement.declaration ?? statement;
  const hidesOne =
    type === "VariableDeclaration" && Object.keys(declaredBy(statement)).some(isATable);
  return hidesOne ? [{ start, end: start + kind.length, text: "var".padEnd(kind.length) }] : [];
}

function edit(node, program) {
  const { start, end, declaration } = node;
  switch (node.type) {
    case "ImportDeclaration":
      return [{ start, end, text: declare(node, program) }];
    case "ImportExpression":
      return [{ start, end: start + "import".length, text: IMPORT }];
    case "MetaProperty":
      return node.meta.name === "import" ? [{ start, end, text: `${IMPORT}.meta` }] : [];
    case "ExportNamedDeclaration":
    case "ExportAllDeclaration":
      return [{ start, end: declaration?.start ?? end, text: ";" }];
    case "ExportDefaultDeclaration":
      return [{ start, end: declaration.start, text: declaration.id ? ";" : ";void " }];
    default:
      return [];
  }
}

function declare({ source, specifiers, attributes = [] }, { statements, lineOf: isCompiled }) {
  // In TypeScript, a name that the code does not use may be that of a type, which is gone by now.
  const isUsed = (name) =>
    statements.some(({ kind, reads }) => kind !== "import" && reads.includes(name));
  const pairs = attributes.map(({ key, value }) => `${key.name ?? key.raw}: ${value.raw}`);
  const load = (key = "") => `await ${IMPORT}(${source.raw}, { with: { ${pairs} } }, [${key}])`;
  const bindings = specifiers.map(({ type, local, imported }) => {
    if (type === "ImportNamespaceSpecifier") return `${local.name} = ${load()}`;
    const key = quote(imported?.value ?? imported?.name ?? "default");
    return `{ ${key}: ${local.name} } = ${load(isCompiled && !isUsed(local.name) ? "" : key)}`;
  });
  return bindings.length ? `;const ${bindings.join(", ")};` : `;void (${load()});`;
}

function apply(edits, code) {
  let [script, done] = ["", 0];
  for (const { start, end, text } of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    script += code.slice(done, start) + text + code.slice(start, end).replace(/[^\n]/g, "");
    done = end;
  }
  return script + code.slice(done);
}

module.exports = { COMPLETED, asFailure, asScript, provideImport };
