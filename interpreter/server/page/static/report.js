// Follows frames.js in an exported report, which carries the frames' documents within itself.
const documents = JSON.parse(document.getElementById("frames").textContent);
document.querySelectorAll("[data-frame]").forEach(frameWatcher(async (kind) => documents[kind]));
