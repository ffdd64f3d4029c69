// Gives each Plotly chart a frame while it is near the screen. A frame takes tens of MB.

/** `loadFrame` resolves to the frame's document. The result takes a `.plot` to watch. */
export function chartWatcher(loadFrame, root = null) {
  const wanted = new WeakSet();

  async function draw(plot) {
    const link = plot.parentElement.querySelector("a.file");
    const [html, spec] = await Promise.all([loadFrame(), fetch(link.href).then((r) => r.text())]);
    if (!wanted.has(plot)) return;
    const frame = Object.assign(document.createElement("iframe"), { title: link.download });
    frame.sandbox = "allow-scripts allow-downloads";
    frame.srcdoc = html;
    frame.addEventListener("load", () => frame.contentWindow.postMessage(spec, "*"), { once: true });
    plot.replaceChildren(frame);
  }

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target: plot, isIntersecting } of entries) {
        if (isIntersecting) {
          wanted.add(plot);
          draw(plot).catch(() => (plot.textContent = "This chart could not be loaded."));
        } else {
          wanted.delete(plot);
          plot.replaceChildren();
          if (!plot.isConnected) observer.unobserve(plot);
        }
      }
    },
    { root, rootMargin: "900px" },
  );
  return (plot) => observer.observe(plot);
}
