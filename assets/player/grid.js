// A small matrix drawn as a table: it fills its space, with names and numbers where they fit.

import { format } from "./numbers.js";

const SIDE = 1000; // of the canvas, which is shown at about half that
const FONT = 24;
const LONGEST_LABEL = 190;

function layoutOf({ rows, columns }, pen) {
  const room = (labels) => Math.min(Math.max(...labels.map((text) => pen.measureText(text).width)), LONGEST_LABEL) + 12;
  const left = rows.length <= 32 ? room(rows) : 0;
  const width = (SIDE - left) / columns.length;
  const upright = columns.length <= 32 && room(columns) > width;
  const top = upright ? room(columns) : columns.length <= 32 ? FONT + 12 : 0;
  return { left, top, width, height: (SIDE - top) / rows.length, upright };
}

function shortened(text, pen) {
  const letters = [...text].slice(0, 40);
  if (pen.measureText(text).width <= LONGEST_LABEL) return text;
  while (pen.measureText(`${letters.join("")}…`).width > LONGEST_LABEL) letters.pop();
  return `${letters.join("")}…`;
}

/** Numbers in the cells that `given` lacks are bold: those are the solver's work. */
export function drawGrid(canvas, panel, given) {
  const { rows, columns, values, bitmap } = panel;
  Object.assign(canvas, { width: SIDE, height: SIDE });
  const pen = canvas.getContext("2d");
  const font = (weight, size = FONT) => `${weight} ${size}px sans-serif`;
  const fillStyle = getComputedStyle(document.querySelector(".player")).color;
  Object.assign(pen, { font: font(400), fillStyle, textBaseline: "middle", imageSmoothingEnabled: false });
  const { left, top, width, height, upright } = (canvas.layout = layoutOf(panel, pen));
  const [x, y] = [(j) => left + (j + 0.5) * width, (i) => top + (i + 0.5) * height];
  pen.drawImage(bitmap, left, top, SIDE - left, SIDE - top);

  pen.textAlign = "right";
  if (left) rows.forEach((text, i) => pen.fillText(shortened(text, pen), left - 8, y(i)));
  pen.textAlign = upright ? "left" : "center";
  for (const [j, text] of top ? columns.entries() : []) {
    pen.setTransform(new DOMMatrix().translate(x(j), upright ? top - 8 : top / 2).rotate(upright ? -90 : 0));
    pen.fillText(shortened(text, pen), 0, 0);
  }
  pen.resetTransform();

  if (width < 2.2 * FONT || height < FONT) return;
  const small = new OffscreenCanvas(columns.length, rows.length).getContext("2d");
  small.drawImage(bitmap, 0, 0);
  const { data } = small.getImageData(0, 0, columns.length, rows.length);
  pen.textAlign = "center";
  values.forEach((row, i) =>
    row.forEach((value, j) => {
      const [red, green] = data.subarray(4 * (i * columns.length + j));
      pen.fillStyle = red + 2 * green > 400 ? "black" : "white";
      pen.font = font(given?.values?.[i][j] === null ? 800 : 400, Math.max(FONT, Math.min(width / 4, height / 2, 2 * FONT)));
      if (value !== null) pen.fillText(format(value), x(j), y(i), width - 4);
    }),
  );
}

export function cellUnder(event, canvas, { rows, columns, values }) {
  const side = Math.min(canvas.clientWidth, canvas.clientHeight);
  const { left, top, width, height } = canvas.layout;
  const i = Math.floor(((event.offsetY * SIDE) / side - top) / height);
  const j = Math.floor((((event.offsetX - (canvas.clientWidth - side) / 2) * SIDE) / side - left) / width);
  return rows[i] && columns[j] ? `${rows[i]}, ${columns[j]}: ${values[i][j] ?? "none"}` : "";
}
