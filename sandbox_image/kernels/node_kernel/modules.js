// Lets a block use `import` and `export`, which only a module may, by rewriting them in place.
"use strict";

const vm = require("node:vm");

const IMPORT = "__import";
const LENIENT = {
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
};
const quote = JSON.stringify;

/** Makes the function that stands in for `import()`, which resolves names from the work folder. */
function provideImport(filename) {
  const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  const { emitWarning } = process;
  process.emitWarning = (warning, ...rest) =>
    /USE_MAIN_CONTEXT/.test(warning) || emitWarning(warning, ...rest);
  const load = vm.runInThisContext("(name, options) => import(name, options)", {
    filename: "/work/(import)",
    importModuleDynamically,
  });
  const value = async (name, options, needed = []) => {
    const loaded = await load(name, options);
    const missing = needed.find((key) => !(key in loaded));
    if (missing) throw new SyntaxError(`'${name}' does not provide an export named '${missing}'`);
    return loaded;
  };
  value.meta = { url: `file://${filename}`, filename, dirname: process.cwd() };
  Object.defineProperty(globalThis, IMPORT, { value });
}

/** The code as a script, with every line where it was. */
function asScript(code) {
  if (!/\b(import|export)\b/.test(code)) return code;
  const edits = [];
  try {
    visit(require("acorn").parse(code, LENIENT), (node) => edits.push(...edit(node, code)));
  } catch (error) {
    if (!/^\s*import\s/m.test(code)) return code;
    // V8 would blame the first `import`, wherever the mistake is.
    return `${"\n".repeat(error.loc.line - 1)}throw new SyntaxError(${quote(error.message)})`;
  }
  return apply(edits, code);
}

function visit(node, look) {
  if (typeof node.type === "string") look(node);
  for (const child of Object.values(node)) {
    if (child && typeof child === "object") visit(child, look);
  }
}

function edit(node, code) {
  const { start, end, declaration } = node;
  switch (node.type) {
    case "ImportDeclaration":
      return [{ start, end, text: declare(node) }];
    case "ImportExpression":
      return [{ start, end: start + "import".length, text: IMPORT }];
    case "MetaProperty":
      return code.startsWith("import", start) ? [{ start, end, text: `${IMPORT}.meta` }] : [];
    case "ExportNamedDeclaration":
    case "ExportAllDeclaration":
      return [{ start, end: declaration?.start ?? end, text: ";" }];
    case "ExportDefaultDeclaration":
      return [{ start, end: declaration.start, text: declaration.id ? ";" : ";void " }];
    default:
      return [];
  }
}

function declare({ source, specifiers, attributes = [] }) {
  const pairs = attributes.map(({ key, value }) => `${key.name ?? key.raw}: ${value.raw}`);
  const load = (key = "") => `await ${IMPORT}(${source.raw}, { with: { ${pairs} } }, [${key}])`;
  const bindings = specifiers.map(({ type, local, imported }) => {
    if (type === "ImportNamespaceSpecifier") return `${local.name} = ${load()}`;
    const key = quote(imported?.value ?? imported?.name ?? "default");
    return `{ ${key}: ${local.name} } = ${load(key)}`;
  });
  return bindings.length ? `;const ${bindings.join(", ")};` : `;void (${load()});`;
}

function apply(edits, code) {
  for (const { start, end, text } of edits.sort((a, b) => b.start - a.start)) {
    const lineEnds = code.slice(start, end).replace(/[^\n]/g, "");
    code = code.slice(0, start) + text + lineEnds + code.slice(end);
  }
  return code;
}

module.exports = { asScript, provideImport };
