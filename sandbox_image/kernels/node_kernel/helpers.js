// Has other processes load tables and draw charts, so that their libraries do not stay in memory.
"use strict";

const fs = require("node:fs");

const { Error, JSON, Map, Object, process } = globalThis;
const FOLDER = process.cwd();
const PYTHON = ["python3", "-B", "-I", "-m", "python_kernel.for_node"];
const CHARTS = {
  plotly: { ending: "plotly.json", command: [...PYTHON, "plotly"] },
  "vega-lite": { ending: "png", command: [process.execPath, `${__dirname}/vega_lite.mjs`] },
};

/** What `attachments.offer` takes, from what the host says of each table. */
function tablesOf(described) {
  const entries = Object.entries(described).map(
    ([variable, { files, load, version, is_unchanged, is_alone }]) => {
      const stamps = () => files.map(stamp).join();
      const before = is_unchanged && stamps();
      const file = files.length === 1 ? files[0] : "one of its files";
      const read = () => {
        if (stamps() === before)
          return run([...PYTHON, "rows"], JSON.stringify({ files, load, variable }));
        throw new Error(
          `${variable} cannot be loaded, since code has changed or removed ${file}. ` +
            "Attach the file again, or read it as it is now.",
        );
      };
      return [variable, { version, read, file: is_alone && file }];
    },
  );
  return new Map(entries);
}

function stamp(file) {
  const found = fs.statSync(`${FOLDER}/${file}`, { throwIfNoEntry: false });
  return found ? `${found.ino} ${found.size} ${found.mtimeMs}` : null;
}

/** It goes into the work folder as chart-1.png and so on, as Python's charts do. */
function drawChart(kind, json, isWanted) {
  const { ending, command } = CHARTS[kind];
  const data = run(command, json);
  const taken = fs.readdirSync(FOLDER).map((name) => name.split(".")[0]);
  let number = 1;
  while (taken.includes(`chart-${number}`)) number++;
  if (isWanted) fs.writeFileSync(`${FOLDER}/chart-${number}.${ending}`, data);
}

/**
 * A helper gives its result on stdout, its remarks or the cause of its failure on stderr, and
 * what the block is to print on descriptor 3.
 */
function run([program, ...words], input) {
  const { spawnSync } = require("node:child_process");
  const stdio = ["pipe", "pipe", "pipe", "pipe"];
  const options = { cwd: FOLDER, input, stdio, maxBuffer: Infinity };
  const { status, signal, error, stdout, stderr, output } = spawnSync(program, words, options);
  if (status !== 0)
    throw new Error(`${stderr ?? ""}`.trim() || `${program} failed: ${signal ?? error?.message}`);
  process.stderr.write(stderr);
  process.stdout.write(output[3]);
  return stdout;
}

module.exports = { drawChart, tablesOf };
