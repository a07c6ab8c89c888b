// A picture built up one rank-one layer at a time, from its two factors.

import { element } from "./dom.js";
import { mount as drawFigure } from "./figure.js";
import { GREY } from "./plotting.js";
import { slider, write } from "./view_controls.js";

const [FULL, KEPT] = [127, "#0072B2"]; // the factors come as whole numbers up to FULL

function unpack(text, count) {
  const numbers = Int8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const length = numbers.length / count;
  return Array.from({ length: count }, (_, k) => numbers.subarray(k * length, (k + 1) * length));
}

/** Add weight × column × row to the matrix. */
function addLayer(matrix, weight, column, row) {
  for (let i = 0, at = 0; i < column.length; i++) {
    const times = weight * column[i];
    for (let j = 0; j < row.length; j++) matrix[at++] += times * row[j];
  }
  return matrix;
}

/** `values` go row by row, with one number to a pixel or three. */
function paint(canvas, values, [height, width], [low, high], palette) {
  const image = new ImageData(width, height);
  const [pixels, colours, scale] = [image.data, values.length / (width * height), 255 / (high - low)];
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let colour = 0; colour < 3; colour++) {
      pixels[4 * pixel + colour] = (values[pixel * colours + (colour % colours)] - low) * scale;
      if (palette) pixels[4 * pixel + colour] = palette[pixels[4 * pixel + colour]][colour];
    }
    pixels[4 * pixel + 3] = 255;
  }
  Object.assign(canvas, { width, height }).getContext("2d").putImageData(image, 0, 0);
}

/** A product, with its tall factor on its left and its wide one above. */
function productPanel({ size: [height, width], palette }) {
  const [tall, wide, product] = ["tall", "wide", "product"].map((className) => element("canvas", { className }));
  const title = element("figcaption");
  product.style.aspectRatio = Math.min(Math.max(width / height, 0.7), 4);
  const node = element("figure", {}, element("div", { className: "layer-grid" }, wide, tall, product), title);
  function show(caption, columns, rows, values, span) {
    const across = Array.from({ length: height }, (_, i) => columns.map((column) => column[i])).flat();
    paint(tall, across, [height, columns.length], [-FULL, FULL], palette);
    paint(wide, rows.flatMap((row) => [...row]), [rows.length, width], [-FULL, FULL], palette);
    paint(product, values, [height, width], span, palette);
    node.style.setProperty("--layers", columns.length);
    write(title, caption);
  }
  return { node, show };
}

function spectrum(values, rank) {
  const bars = { type: "bar", x0: 1, y: values, marker: { color: values.map((_, k) => (k < rank ? KEPT : GREY)) } };
  const range = [(values.at(-1) || 1) / 3, (values[0] || 1) * 1.5].map(Math.log10);
  const xaxis = { title: "Layer", dtick: values.length < 12 ? 1 : null };
  const yaxis = { title: "Singular value", type: "log", range, ...(range[1] - range[0] > 2 ? { dtick: 1 } : { dtick: "D2", tickformat: "~g" }) };
  return { figure: { data: [bars], layout: { xaxis, yaxis, bargap: 0.1 } }, height: 300 };
}

export function drawLayers(node, part) {
  const count = part.weights.length;
  const [columns, rows] = [part.columns, part.rows].map((text) => unpack(text, count));
  const [sum, single] = [0, 1].map(() => new Float32Array(columns[0].length * rows[0].length));
  const [one, all, chart, caption] = [productPanel(part), productPanel(part), element("div"), element("div")];
  let added = 0;

  function show(rank) {
    for (; added < rank; added++) addLayer(sum, part.weights[added], columns[added], rows[added]);
    for (; added > rank; added--) addLayer(sum, -part.weights[added - 1], columns[added - 1], rows[added - 1]);
    const [column, row] = [columns[rank - 1], rows[rank - 1]];
    one.show(`**Layer ${rank}:** one column × one row`, [column], [row], addLayer(single.fill(0), 1 / FULL, column, row), [-FULL, FULL]);
    all.show(`**All up to ${rank}:** tall factor × wide factor`, columns.slice(0, rank), rows.slice(0, rank), sum, part.span);
    write(caption, part.captions[rank - 1]);
    return drawFigure({ parentElement: chart, data: spectrum(part.values, rank), setTriggerValue() {} });
  }

  const control = slider("Layers", { min: 1, max: count, value: 1 }, show);
  node.replaceChildren(control, caption, element("div", { className: "layer-panels" }, one.node, all.node, chart));
  return show(1);
}
