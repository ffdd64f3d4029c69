// Follows charts.js in an exported report, which carries the chart frame within itself.
const frameDocument = JSON.parse(document.getElementById("chart-frame").textContent);
document.querySelectorAll(".plot").forEach(chartWatcher(async () => frameDocument));
