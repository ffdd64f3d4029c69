# Lets a cell that starts with %%node run in Node.js, which must be installed.
import json
import os
import subprocess

from IPython import get_ipython

NODE_LOOP = """
const session = new (require("node:inspector").Session)();
session.connect();
const withRequire = (code) => code
  .replace(/^import\\s+(?:\\* as )?(\\w+|\\{[^}]*\\})\\s+from\\s+(["'].+?["'])/gm,
    (_, names, module) => `const ${names.replaceAll(" as ", ": ")} = require(${module})`)
  .replace(/\\bawait import\\(/g, "require(");
const finish = (error) => console.log("\\0" + JSON.stringify(error ?? null));
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const cell = { expression: withRequire(JSON.parse(line)), replMode: true, awaitPromise: true };
  session.post("Runtime.evaluate", cell, (_, { result, exceptionDetails: failure }) => {
    if (!failure && result.type !== "undefined") console.log(result.value ?? result.description);
    finish(failure?.exception.description);
  });
});
"""
node = subprocess.Popen(
    ["node", "-e", f"{{{NODE_LOOP}}}"],
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    encoding="utf-8",
    env=os.environ | {"FORCE_COLOR": "0"},
)


def run_in_node(_line: str, cell: str, node: subprocess.Popen[str] = node) -> None:
    assert node.stdin
    print(json.dumps(cell), file=node.stdin, flush=True)
    for line in node.stdout or ():
        text, is_last, error = line.partition("\0")
        print(text, end="")
        if is_last and json.loads(error):
            raise RuntimeError(json.loads(error))
        if is_last:
            return


get_ipython().register_magic_function(run_in_node, "cell", "node")
