import { decode } from "./dom.js";

export const [PAINT, SPECK] = ["#ff00c8", "#00b4ff"];

/** A black and white mask as ink on nothing. */
export async function tinted(source, ink) {
  const bitmap = await decode(source);
  const layer = new OffscreenCanvas(bitmap.width, bitmap.height);
  const pen = layer.getContext("2d");
  pen.drawImage(bitmap, 0, 0);
  const image = pen.getImageData(0, 0, layer.width, layer.height);
  for (let i = 0; i < image.data.length; i += 4) image.data[i + 3] = image.data[i];
  pen.putImageData(image, 0, 0);
  Object.assign(pen, { globalCompositeOperation: "source-in", fillStyle: ink });
  pen.fillRect(0, 0, layer.width, layer.height);
  return layer;
}
