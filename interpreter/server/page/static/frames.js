// Draws each Plotly chart and each made page in a frame of its own, and saves charts.

const [LOWEST_CHART, HIGHEST_CHART] = [416, 4000];

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class Frames {
  #loadDocument;
  #awaitingPicture = new WeakSet();

  /** `loadDocument` resolves to the HTML for a kind of frame. */
  constructor(loadDocument) {
    this.#loadDocument = loadDocument;
    addEventListener("message", (event) => this.#hear(event));
    addEventListener("click", ({ target, detail }) => {
      const place = target.closest("[data-save]")?.closest("figure").querySelector("[data-frame]");
      if (place && detail < 2) this.#save(place, target.dataset.save);
    });
  }

  /** `place` is a `[data-frame]`. */
  async draw(place, isWanted = () => true) {
    try {
      const [html, content] = await this.#load(place);
      if (!isWanted()) return;
      const frame = Object.assign(document.createElement("iframe"), { title: place.dataset.name });
      frame.sandbox =
        place.dataset.frame === "chart" ? "allow-scripts allow-downloads" : "allow-scripts";
      frame.srcdoc = html;
      const send = () => frame.contentWindow.postMessage(content, "*");
      frame.addEventListener("load", send, { once: true });
      place.replaceChildren(frame);
    } catch {
      place.textContent = "This could not be loaded.";
    }
  }

  #load({ dataset }) {
    const content = fetch(dataset.source).then((response) => response.text());
    return Promise.all([this.#loadDocument(dataset.frame), content]);
  }

  async #save(place, form) {
    if (form === "picture") {
      this.#awaitingPicture.add(place);
      return place.querySelector("iframe")?.contentWindow.postMessage({ wantsPicture: true }, "*");
    }
    const [html, content] = await this.#load(place);
    const page = new DOMParser().parseFromString(html, "text/html");
    page.getElementById("content").dataset.content = content;
    save(new Blob(["<!doctype html>\n", page.documentElement.outerHTML]), nameOf(place, "html"));
  }

  /** What a frame says is untrusted. */
  #hear({ source, data }) {
    const frames = [...document.querySelectorAll("[data-frame] > iframe")];
    const place = frames.find((each) => each.contentWindow === source)?.parentElement;
    if (place && data.picture && this.#awaitingPicture.delete(place)) {
      const bytes = Uint8Array.from(atob(data.picture.split(",")[1]), (sign) => sign.charCodeAt());
      save(new Blob([bytes], { type: "image/png" }), nameOf(place, "png"));
    } else if (place && data.height) {
      const height = +data.height + 2;
      const fitted = Math.min(Math.max(height, LOWEST_CHART), HIGHEST_CHART);
      place.style.height = `${place.dataset.frame === "chart" ? fitted : height}px`;
    }
  }
}

const nameOf = (place, ending) => place.dataset.name.replace(/plotly\.json$/, ending);
