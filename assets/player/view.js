// A named view: words, charts and drawings, as core/display/views describes them. It needs no server.

import { buttons, slider, write } from "./view_controls.js";
import { element } from "./dom.js";
import { drawFactors } from "./factors.js";
import { mount as drawFigure } from "./figure.js";
import { drawGeometry } from "./geometry.js";
import { drawLayers } from "./layers.js";

export async function mount({ parentElement, data }) {
  if (!parentElement.querySelector(".explainer")) parentElement.append(element("div", { className: "explainer" }));
  const root = parentElement.querySelector(".explainer");
  const text = JSON.stringify(data.view);
  if (root.shown === text) return; // a rerun must not undo what the reader has done
  root.shown = text;
  await fill(root, [data.view]);
}

/** Nodes are kept where their kind is the same, so that charts do not blink nor sliders jump. */
function fill(parent, parts) {
  while (parent.children.length > parts.length) parent.lastChild.remove();
  const drawn = parts.map((part, place) => {
    const old = parent.children[place];
    const node = old?.dataset.part === part.kind ? old : element("div");
    node.dataset.part = part.kind;
    if (!old) parent.append(node);
    else if (old !== node) old.replaceWith(node);
    return KINDS[part.kind](node, part);
  });
  return Promise.all(drawn);
}

function drawChoice(node, part) {
  const shape = JSON.stringify([part.label, part.names]);
  const show = (place) => fill(node.lastChild, [node.parts[(node.place = place)]]);
  node.parts = part.parts;
  if (node.shape !== shape) {
    const control =
      part.kind === "slider"
        ? slider(part.label, { max: part.names.length - 1, value: part.start }, show, (place) => part.names[place])
        : buttons(part.label, part.names, part.start, show);
    Object.assign(node, { shape, place: part.start }).replaceChildren(control, element("div"));
  }
  return show(node.place);
}

function drawChart(node, part) {
  node.style.minHeight = `min(${part.height}px, 100vw)`;
  return drawFigure({ parentElement: node, data: part, setTriggerValue() {} });
}

function drawPicture(node, { address, caption, width }) {
  node.style.width = `${width}px`;
  const image = element("img", { src: address, alt: caption.replaceAll("**", "") });
  node.replaceChildren(image, write(element("div"), caption));
}

const KINDS = {
  words: (node, part) => write(node, part.text),
  note: (node, part) => write(node, part.text),
  row: (node, part) => fill(node, part.parts),
  column: (node, part) => fill(node, part.parts),
  buttons: drawChoice,
  slider: drawChoice,
  chart: drawChart,
  picture: drawPicture,
  factors: drawFactors,
  layers: drawLayers,
  geometry: drawGeometry,
};
