// Says what each top-level statement of a block does, so that the host need not parse code.
"use strict";

const LENIENT = {
  ecmaVersion: "latest",
  locations: true,
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
};
const SIMPLE = /^(Expression|Throw|Empty)Statement$/;
const MOST_WORDS = 200;

/** The tree, with its comments. It throws if the code is not JavaScript. */
function parse(code) {
  const comments = [];
  return { ...require("acorn").parse(code, { ...LENIENT, onComment: comments }), comments };
}

/** `look` returns false to leave a node's children out. */
function visit(root, look) {
  const waiting = [root];
  while (waiting.length) {
    const node = waiting.pop();
    if (typeof node.type === "string" && look(node) === false) continue;
    for (const child of Object.values(node)) {
      if (child && typeof child === "object") waiting.push(child);
    }
  }
}

/** `source` is the block as it was written, which `offsetOf` leads to if it was compiled. */
function statements({ code, tree, offsetOf }, source) {
  let [done, characters, comment] = [0, 0, 0];
  return tree.body.map((node) => {
    const end = offsetOf ? Math.max(done, offsetOf(node.loc.end)) : node.end;
    characters += [...source.slice(done, end)].length; // as Python counts them
    let [text, from] = ["", node.start];
    for (let each; (each = tree.comments[comment])?.start < node.end; comment++) {
      if (each.start >= from) [text, from] = [text + code.slice(from, each.start), each.end];
    }
    done = end;
    text = (text + code.slice(from, node.end)).toWellFormed();
    const binds = Object.keys(declaredBy(node));
    const has_rows = spellsOutRows(node);
    return { end: characters, kind: kindOf(node), text, has_rows, ...namesIn(node, binds) };
  });
}

/** How many of the statements end above the line that the block's error names. */
function countBefore(statements, source, error) {
  const line = Number(/^block-\d+\.[jt]s:(\d+)/.exec(error)?.[1] ?? 1);
  const before = [...source.split("\n", line - 1).join("\n")].length;
  return statements.filter(({ end }) => end <= before).length;
}

/** The names that a statement declares, each with its keyword. */
function declaredBy(statement) {
  const node = statement.declaration ?? statement;
  const each = (names, keyword) => Object.fromEntries(names.map((name) => [name, keyword]));
  switch (node.type) {
    case "VariableDeclaration":
      return each(node.declarations.map(({ id }) => id).flatMap(namesInPattern), node.kind);
    case "ImportDeclaration":
      return each(
        node.specifiers.map(({ local }) => local.name),
        "const",
      );
    case "FunctionDeclaration":
    case "ClassDeclaration":
      return each(namesInPattern(node.id), node.type === "ClassDeclaration" ? "let" : "var");
    default:
      return {};
  }
}

function namesInPattern(node) {
  if (!node || node.type === "MemberExpression") return [];
  if (node.type === "Identifier") return [node.name];
  return (node.properties ?? node.elements ?? [node.value ?? node.left ?? node.argument]).flatMap(
    namesInPattern,
  );
}

function namesIn(statement, declared) {
  const [reads, binds, alters, calls] = [new Set(), new Set(declared), new Set(), new Set()];
  const notRead = new Set();
  visit(statement, (node) => {
    const target = node.type === "UpdateExpression" ? node.argument : node.left;
    if (node.type === "Identifier" && !notRead.has(node)) reads.add(node.name);
    if (!node.computed && !node.shorthand) notRead.add(node.property ?? node.key);
    if (node.type === "VariableDeclarator") notRead.add(node.id);
    if (/^(Assignment|Update)Expression$/.test(node.type)) {
      if (node.operator === "=") notRead.add(target);
      namesInPattern(target).forEach((name) => binds.add(name));
      if (target.type === "MemberExpression") alters.add(rootOf(target));
    }
    if (node.type === "ExpressionStatement" && node.expression.callee?.object) {
      alters.add(rootOf(node.expression.callee));
    }
    if (node.callee) calls.add(node.callee.property?.name ?? node.callee.name);
  });
  alters.delete("console"); // or each statement that prints would seem to rest on all earlier ones
  const listed = (names) => [...names].filter(Boolean).sort();
  return {
    reads: listed(reads),
    binds: listed(binds),
    alters: listed(alters),
    calls: listed(calls),
  };
}

/** Whether it has an array such as `[{ region: "north", amount: 5 }]`. */
function spellsOutRows(statement) {
  const hasANumber = (row) =>
    row?.properties?.some(({ value }) => typeof value?.value === "number");
  let isFound = false;
  visit(statement, ({ type, elements }) => {
    if (type === "ArrayExpression" && hasANumber(elements[0])) isFound = true;
  });
  return isFound;
}

/** `a` in `a.b[0]`. */
function rootOf(node) {
  while (node.type === "MemberExpression") node = node.object;
  return node.name;
}

function kindOf(statement) {
  const node = statement.declaration ?? statement;
  if (node.type === "ImportDeclaration") return "import";
  if (node.type === "VariableDeclaration") {
    return node.declarations.every(({ init }) => isALibrary(init)) ? "import" : "binding";
  }
  if (node.type.endsWith("Declaration")) return "binding";
  if (node.expression?.operator === "=" && node.expression.left.name) return "binding";
  const callee = node.expression?.callee;
  if (callee?.object?.name === "console" || callee?.name === "display") return "output";
  return SIMPLE.test(node.type) ? "other" : "compound";
}

function isALibrary(node) {
  while (/^(Member|Await)Expression$/.test(node?.type)) node = node.object ?? node.argument;
  const name = node?.callee?.name === "require" ? node.arguments[0] : node?.source;
  return typeof name?.value === "string" && /^[@\w]/.test(name.value);
}

/** Whether running the statement again gives the same, whatever the variables hold. */
function isADefinition(statement) {
  const node = statement.declaration ?? statement;
  const isConstant = ({ init }) => /Function/.test(init?.type) || isALibrary(init);
  if (node.type === "VariableDeclaration") return node.declarations.every(isConstant);
  return node.type === "FunctionDeclaration" || isALibrary(node);
}

/** Those that could name a variable. */
function wordsIn(text) {
  return [...new Set(text.match(/[\p{L}_$][\p{L}\d_$]*/gu))].slice(0, MOST_WORDS);
}

module.exports = {
  countBefore,
  declaredBy,
  isADefinition,
  parse,
  rootOf,
  statements,
  visit,
  wordsIn,
};
