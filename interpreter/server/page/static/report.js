// Follows frames.js in an exported report, which carries the frames' documents within itself.
// All are drawn at once, so that all are printed.
const documents = JSON.parse(document.getElementById("frames").textContent);
const drawing = new Frames(async (kind) => documents[kind]);
document.querySelectorAll("[data-frame]").forEach((place) => drawing.draw(place));
