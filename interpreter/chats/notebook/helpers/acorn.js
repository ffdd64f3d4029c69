// Node's own copy of this parser, for when the notebook's folder has no `npm install acorn`.
module.exports = require("internal/deps/acorn/acorn/dist/acorn");
