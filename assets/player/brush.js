// Painting damage. Strokes go to the server as points, and it draws them again at full size.

import { PAINT, SPECK, tinted } from "./ink.js";
import { zoomable } from "./zoom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export async function mount({ parentElement: root, data, setStateValue }) {
  const [picture, canvas, frame, tool, undo] = ["img", "canvas", ".frame", ".tool", ".undo"].map((name) =>
    root.querySelector(name),
  );
  const [width, height] = data.size;
  if (canvas.edit?.id !== data.id) {
    canvas.edit = { id: data.id, strokes: data.strokes, spot: data.spot };
    zoomable(root, () => data.size)();
  }
  if (picture.src !== data.picture) picture.src = data.picture;
  const { edit } = canvas;
  const tell = () => setStateValue("edit", structuredClone({ strokes: edit.strokes, spot: edit.spot }));
  frame.hidden = tool.lastElementChild.hidden = !data.window;
  if (data.window) {
    const [left, top, right, bottom] = data.window.map((x, i) => (100 * x) / data.size[i % 2]);
    frame.style.cssText = `left:${left}%; top:${top}%; width:${right - left}%; height:${bottom - top}%`;
  } else if (tool.value === "spot") tool.value = "paint";

  canvas.latest = data;
  const [marked, specks] = await Promise.all([tinted(data.marked, PAINT), data.specks && tinted(data.specks, SPECK)]);
  if (canvas.latest !== data) return; // a later rerun has overtaken this one
  const pen = canvas.getContext("2d");
  const drawStroke = ({ points, radius, erase }, from = 0) => {
    const globalCompositeOperation = erase ? "destination-out" : "source-over";
    Object.assign(pen, { globalCompositeOperation, lineWidth: 2 * radius, strokeStyle: PAINT, lineCap: "round", lineJoin: "round" });
    pen.beginPath();
    pen.moveTo(points[from], points[from + 1] + 1e-3); // a line of no length would not show
    for (let i = from; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
    pen.stroke();
  };
  const redraw = () => {
    Object.assign(canvas, { width: marked.width, height: marked.height });
    pen.drawImage(marked, 0, 0);
    pen.scale(marked.width / width, marked.height / height);
    if (specks) pen.drawImage(specks, ...(data.window ?? [0, 0]).slice(0, 2));
    for (const stroke of edit.strokes) drawStroke(stroke);
    undo.disabled = !edit.strokes.length;
  };
  redraw();

  const scale = () => width / canvas.clientWidth;
  const brushSize = () => Number(root.querySelector(".size").value);
  const inPicture = (point) => point.map((x) => Math.round(10 * x * scale()) / 10);
  const begin = (point) => {
    if (tool.value === "spot") return void (edit.spot = inPicture(point));
    canvas.stroke = { points: inPicture(point), radius: (brushSize() / 2) * scale(), erase: tool.value === "erase" };
    edit.strokes.push(canvas.stroke);
    drawStroke(canvas.stroke);
  };
  const extend = (point) => canvas.stroke && drawStroke(canvas.stroke, canvas.stroke.points.push(...inPicture(point)) - 4);
  const end = () => {
    canvas.stroke = null;
    undo.disabled = !edit.strokes.length;
    tell();
  };
  canvas.onpointerdown = (event) => (canvas.setPointerCapture(event.pointerId), begin([event.offsetX, event.offsetY]));
  canvas.onpointermove = (event) => extend([event.offsetX, event.offsetY]);
  canvas.onpointerup = canvas.onpointercancel = end;
  steerByKeys(canvas, root.querySelector(".cursor"), { brushSize, begin, extend, end });
  undo.onclick = () => {
    edit.strokes.pop();
    redraw();
    tell();
  };
}

/** The arrows move the brush, and it paints while Shift is held. */
function steerByKeys(canvas, cursor, { brushSize, begin, extend, end }) {
  const place = (across, down) => {
    const sides = [canvas.clientWidth, canvas.clientHeight];
    const from = canvas.at ?? sides.map((side) => side / 2);
    const [x, y] = (canvas.at = [across, down].map((way, i) => Math.min(Math.max(from[i] + (way * brushSize()) / 2, 0), sides[i])));
    cursor.style.cssText = `left:${x}px; top:${y}px; width:${brushSize()}px; height:${brushSize()}px`;
  };
  canvas.onfocus = () => place(0, 0);
  canvas.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    if (event.shiftKey && !canvas.steering) begin(canvas.at);
    canvas.steering = event.shiftKey;
    place(...ARROWS[event.key]);
    extend(canvas.at);
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  canvas.onkeyup = canvas.onblur = (event) => {
    if (canvas.steering && !event.shiftKey) end();
    canvas.steering &&= event.shiftKey;
  };
}
