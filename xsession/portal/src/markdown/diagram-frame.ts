// Runs in the diagram sandbox: takes Mermaid's source, and gives back an SVG's text.
import mermaid from "mermaid";

addEventListener("message", async ({ source, data, ports: [reply] }) => {
  if (source !== parent || !reply) return;
  try {
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: "strict",
      suppressErrorRendering: true,
      theme: "neutral",
    });
    const holder = document.createElement("div");
    holder.innerHTML = (await mermaid.render(`d${Date.now()}`, data)).svg;
    const svg = holder.querySelector("svg") as SVGSVGElement;
    // An image needs a size of its own, and XML where Mermaid writes HTML.
    const { width, height } = svg.viewBox.baseVal;
    svg.setAttribute("width", String(width || 600));
    svg.setAttribute("height", String(height || 400));
    reply.postMessage(new XMLSerializer().serializeToString(svg));
  } catch {
    reply.postMessage(null);
  }
});
parent.postMessage("ready", "*");
