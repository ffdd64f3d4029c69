// Lets a block use `import` and `export`, which only a module may, by rewriting them in place.
"use strict";

const vm = require("node:vm");
const { beforeImport } = require("./changed_files");
const { visit } = require("./outline");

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
    filename: "/work/(import)",
    importModuleDynamically,
  });
  const value = async (name, options, needed = []) => {
    beforeImport(`${name}`);
    const loaded = await load(name, options);
    const missing = needed.find((key) => !(key in loaded));
    if (missing) throw new SyntaxError(`'${name}' does not provide an export named '${missing}'`);
    return loaded;
  };
  value.meta = { url: `file://${filename}`, filename, dirname: process.cwd() };
  Object.defineProperty(globalThis, IMPORT, { value });
}

/** The code as a script that counts its completed statements, with every line where it was. */
function asScript(code, tree) {
  const edits = [];
  if (/\b(import|export)\b/.test(code)) visit(tree, (node) => edits.push(...edit(node, code)));
  tree.body.forEach(({ end }, at) => {
    // A declaration, since any other statement would become the block's value.
    const text = `;const {} = ${COMPLETED}(${at + 1});`;
    if (!tree.body[at + 1]?.directive) edits.push({ start: end, end, text });
  });
  return apply(edits, code);
}

/** For code that cannot be parsed. V8 would blame the first `import`, wherever the mistake is. */
function asFailure(code, error) {
  if (!/^\s*import\s/m.test(code) || !error.loc) return code;
  return `${"\n".repeat(error.loc.line - 1)}throw new SyntaxError(${quote(error.message)})`;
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
  let [script, done] = ["", 0];
  for (const { start, end, text } of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    script += code.slice(done, start) + text + code.slice(start, end).replace(/[^\n]/g, "");
    done = end;
  }
  return script + code.slice(done);
}

module.exports = { COMPLETED, asFailure, asScript, provideImport };
