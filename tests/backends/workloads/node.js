// Files, children, workers and the rest of Node's standard library.
const assert = require("assert");
const children = require("child_process");
const { once } = require("events");
const fs = require("fs");
const os = require("os");
const { pipeline } = require("stream/promises");
const { Worker } = require("worker_threads");
const zlib = require("zlib");

process.chdir(fs.mkdtempSync("/tmp/node-"));
fs.mkdirSync("a/b", { recursive: true });
await fs.promises.writeFile("a/b/n.txt", "one");
fs.appendFileSync("a/b/n.txt", " two", { flush: true });
fs.cpSync("a", "c", { recursive: true, preserveTimestamps: true });
await fs.promises.rename("c", "d");
await pipeline(fs.createReadStream("d/b/n.txt"), zlib.createGzip(), fs.createWriteStream("n.gz"));
assert.equal(zlib.gunzipSync(fs.readFileSync("n.gz")), "one two");
fs.rmSync("a", { recursive: true });
assert.deepEqual(fs.readdirSync("."), ["d", "n.gz"]);

const lines = fs.createWriteStream("lines.txt");
for (const line of ["a\n", "b\n", "c\n"]) lines.write(line);
await once(lines.end(), "close");
assert.equal(fs.statSync("lines.txt").size, 6);

assert.equal(children.execSync("tr a b", { input: "a" }), "b");
fs.writeFileSync("child.js", "process.send(7, () => process.disconnect())");
assert.deepEqual((await once(children.fork("child.js"), "message"))[0], 7);
const worker = new Worker("require('worker_threads').parentPort.postMessage(8)", { eval: true });
assert.deepEqual(await once(worker, "message"), [8]);

assert.notEqual(crypto.randomUUID(), crypto.randomUUID());
assert(await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])));
assert.equal(new Intl.NumberFormat("de").format(1234.5), "1.234,5");
assert(os.totalmem() && os.availableParallelism() && os.hostname() && os.userInfo().username);
assert(process.memoryUsage().rss && process.cpuUsage().user);
process.chdir("/work");
