// From a frame's panels to bitmaps. A panel holds a picture, or comes from two thin factors.

import { bytesOf, decode, inflate } from "./dom.js";

const THUMBNAIL = 170; // pixels

/** The panels, each with its `bitmap`. Only the main one is sure to be at full size. */
export async function decodePanels(panels, mainId) {
  const source = panels.find((panel) => panel.factors);
  const drawn = source && (await multiplied(source.factors, await source.basis, mainId));
  const bitmapOf = (panel) => (panel.image ? decode(panel.image) : createImageBitmap(drawn[panel.id]));
  return Promise.all(panels.map(async (panel) => ({ ...panel, bitmap: await bitmapOf(panel) })));
}

/** What is needed once to draw any of a run's iterates, as core/display/factors.py sends it. */
export async function decodeBasis({ shape, looks, truth, shade }) {
  const entries = Object.entries(looks).map(async ([id, look]) => [id, { ...look, palette: look.palette && (await bytesOf(look.palette)) }]);
  return { shape, shade, looks: Object.fromEntries(await Promise.all(entries)), truth: truth && (await unpacked(truth)) };
}

/** A frame whose factors, if it has any, know their basis. */
export function onBasis(frame, basis) {
  return { ...frame, panels: frame.panels.map((panel) => (panel.factors ? { ...panel, basis } : panel)) };
}

async function unpacked({ count, lag, data }) {
  const bytes = new Uint8Array(await (await inflate(data)).arrayBuffer());
  const values = new Int32Array(count);
  for (let plane = 0; plane * count < bytes.length; plane++)
    for (let i = 0; i < count; i++) values[i] |= bytes[plane * count + i] << (8 * plane);
  for (let i = 0; i < count; i++) values[i] = ((values[i] >>> 1) ^ -(values[i] & 1)) + (i < lag ? 0 : values[i - lag]);
  return values;
}

/** The iterate and its error, as image data by their panels' ids. */
async function multiplied({ shape: [m, n], scales, ...packed }, { shape: [height, width], looks, truth, shade }, mainId) {
  const [left, whole] = await Promise.all([unpacked(packed.left), unpacked(packed.right)]);
  const right = new Float64Array(4 * Math.ceil(scales.length / 4) * n); // layers go four at a time
  right.set(whole);
  const colours = n / width;
  const stride = mainId === "error" ? 1 : Math.max(1, Math.floor(Math.max(height, width) / THUMBNAIL));
  const estimate = new ImageData(width, height);
  const error = new ImageData(Math.ceil(width / stride), Math.ceil(height / stride));
  const [row, sizes, weights] = [n, error.width, right.length / n].map((length) => new Float64Array(length));
  for (let i = 0; i < m; i++) {
    scales.forEach((scale, layer) => (weights[layer] = scale * left[layer * m + i]));
    mix(row, weights, right);
    colourRow(estimate, i, row, looks.estimate);
    if (!truth || i % stride) continue;
    measure(sizes, row, truth.subarray(i * n), shade, colours, stride);
    colourRow(error, i / stride, sizes, looks.error);
  }
  return { estimate, error };
}

/** A row of the product: the right factor's layers, each with its weight. */
function mix(row, weights, right) {
  const n = row.length;
  row.fill(0);
  for (let layer = 0; layer < weights.length; layer += 4) {
    const a = weights[layer], b = weights[layer + 1], c = weights[layer + 2], d = weights[layer + 3];
    for (let j = 0, at = layer * n; j < n; j++, at++)
      row[j] += a * right[at] + b * right[at + n] + c * right[at + 2 * n] + d * right[at + 3 * n];
  }
}

/** How far each pixel is from the truth, over its colours together. */
function measure(sizes, row, truth, shade, colours, stride) {
  for (let j = 0; j < sizes.length; j++) {
    let squares = 0;
    for (let at = j * stride * colours, end = at + colours; at < end; at++) squares += (row[at] - shade * truth[at]) ** 2;
    sizes[j] = Math.sqrt(squares / colours);
  }
}

function colourRow({ data, width }, i, values, { low, high, palette }) {
  const gain = 255 / (high - low);
  const colours = values.length / width;
  const next = colours === 3 ? 1 : 0; // a grey picture has one value for all three
  for (let j = 0, at = 4 * i * width; j < values.length; j += colours, at += 4) {
    data[at] = gain * (values[j] - low); // the array clamps and rounds
    if (palette) {
      const tone = 3 * data[at];
      data[at] = palette[tone], data[at + 1] = palette[tone + 1], data[at + 2] = palette[tone + 2];
    } else {
      data[at + 1] = gain * (values[j + next] - low), data[at + 2] = gain * (values[j + 2 * next] - low);
    }
    data[at + 3] = 255;
  }
}
