// Gives each Plotly chart and each made page a frame while it is near the screen. That takes tens of MB.

/** `loadFrame` resolves to the document for a kind of frame. The result takes a `[data-frame]`. */
export function frameWatcher(loadFrame, root = null) {
  const wanted = new WeakSet();

  async function draw(place) {
    const link = place.parentElement.querySelector("a.file");
    const loading = [loadFrame(place.dataset.frame), fetch(link.href).then((r) => r.text())];
    const [html, content] = await Promise.all(loading);
    if (!wanted.has(place)) return;
    const frame = Object.assign(document.createElement("iframe"), { title: link.download });
    frame.sandbox =
      place.dataset.frame === "chart" ? "allow-scripts allow-downloads" : "allow-scripts";
    frame.srcdoc = html;
    frame.addEventListener("load", () => frame.contentWindow.postMessage(content, "*"), {
      once: true,
    });
    place.replaceChildren(frame);
  }

  addEventListener("message", ({ source, data }) => {
    const frame = [...document.querySelectorAll(".preview iframe")].find(
      (each) => each.contentWindow === source,
    );
    if (frame) frame.parentElement.style.height = `${+data.height + 2}px`;
  });

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target: place, isIntersecting } of entries) {
        if (isIntersecting) {
          wanted.add(place);
          draw(place).catch(() => (place.textContent = "This could not be loaded."));
        } else {
          wanted.delete(place);
          place.replaceChildren();
          if (!place.isConnected) observer.unobserve(place);
        }
      }
    },
    { root, rootMargin: "900px" },
  );
  return (place) => observer.observe(place);
}
