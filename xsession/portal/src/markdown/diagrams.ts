// A diagram is drawn in a sandbox and shown as an image, so nothing in it can run or fetch.
let sandbox: Promise<Window> | undefined;
let last: Promise<unknown> = Promise.resolve();

function open(): Promise<Window> {
  const frame = Object.assign(document.createElement("iframe"), {
    src: "/frames/diagrams/",
    className: "workshop",
    title: "Draws diagrams",
    inert: true,
  });
  frame.sandbox.add("allow-scripts");
  document.body.append(frame);
  return new Promise((resolve) => {
    addEventListener(
      "message",
      ({ source }) => source && source === frame.contentWindow && resolve(source as Window),
    );
  });
}

async function svgOf(source: string): Promise<string | null> {
  sandbox ??= open();
  const { port1, port2 } = new MessageChannel();
  (await sandbox).postMessage(source, "*", [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
  });
}

/** Puts the picture above its source, which is folded. Source that does not parse stays as it is. */
export function drawDiagram(frame: HTMLElement): void {
  const code = frame.querySelector("pre");
  last = last.then(async () => {
    const svg = code && frame.isConnected && (await svgOf(code.textContent));
    if (!svg) return;
    const src = `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`;
    const fold = document.createElement("details");
    fold.append(Object.assign(document.createElement("summary"), { textContent: "Source" }), code);
    frame.append(Object.assign(new Image(), { src, alt: "Diagram", className: "diagram" }), fold);
  });
}
