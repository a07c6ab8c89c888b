// Painting damage. Strokes go to the server as points, and it draws them again at full size.

import { decode } from "./panels.js";
import { zoomable } from "./zoom.js";

const INK = "#ff00c8";

export async function mount({ parentElement: root, data, setStateValue }) {
  const [picture, canvas, frame, tool, undo] = ["img", "canvas", ".frame", ".tool", ".undo"].map((name) =>
    root.querySelector(name),
  );
  const [width, height] = data.size;
  if (canvas.edit?.id !== data.id) {
    canvas.edit = { id: data.id, strokes: data.strokes, spot: data.spot };
    picture.src = data.picture;
    zoomable(root, () => data.size)();
  }
  const { edit } = canvas;
  const tell = () => setStateValue("edit", structuredClone(edit));
  frame.hidden = tool.lastElementChild.hidden = !data.window;
  if (data.window) {
    const [left, top, right, bottom] = data.window.map((x, i) => (100 * x) / data.size[i % 2]);
    frame.style.cssText = `left:${left}%; top:${top}%; width:${right - left}%; height:${bottom - top}%`;
  } else if (tool.value === "spot") tool.value = "paint";

  const marked = await tinted(data.marked);
  const pen = canvas.getContext("2d");
  const drawStroke = ({ points, radius, erase }, from = 0) => {
    const globalCompositeOperation = erase ? "destination-out" : "source-over";
    Object.assign(pen, { globalCompositeOperation, lineWidth: 2 * radius, strokeStyle: INK, lineCap: "round", lineJoin: "round" });
    pen.beginPath();
    pen.moveTo(points[from], points[from + 1] + 1e-3); // a line of no length would not show
    for (let i = from; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
    pen.stroke();
  };
  const redraw = () => {
    Object.assign(canvas, { width: marked.width, height: marked.height });
    pen.drawImage(marked, 0, 0);
    pen.scale(marked.width / width, marked.height / height);
    for (const stroke of edit.strokes) drawStroke(stroke);
    undo.disabled = !edit.strokes.length;
  };
  redraw();

  const scale = () => width / canvas.clientWidth;
  const pointOf = (event) => [event.offsetX, event.offsetY].map((x) => Math.round(10 * x * scale()) / 10);
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    if (tool.value === "spot") return void (edit.spot = pointOf(event));
    const radius = (root.querySelector(".size").value / 2) * scale();
    canvas.stroke = { points: pointOf(event), radius, erase: tool.value === "erase" };
    edit.strokes.push(canvas.stroke);
    drawStroke(canvas.stroke);
  };
  canvas.onpointermove = (event) => {
    if (canvas.stroke) drawStroke(canvas.stroke, canvas.stroke.points.push(...pointOf(event)) - 4);
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    canvas.stroke = null;
    undo.disabled = !edit.strokes.length;
    tell();
  };
  undo.onclick = () => {
    edit.strokes.pop();
    redraw();
    tell();
  };
}

/** A black and white mask as ink on nothing. */
async function tinted(source) {
  const bitmap = await decode(source);
  const layer = new OffscreenCanvas(bitmap.width, bitmap.height);
  const pen = layer.getContext("2d");
  pen.drawImage(bitmap, 0, 0);
  const image = pen.getImageData(0, 0, layer.width, layer.height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = pixels[i] & 0xff ? 0xffc800ff : 0;
  pen.putImageData(image, 0, 0);
  return layer;
}
