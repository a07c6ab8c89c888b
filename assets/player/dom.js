// Making elements, and bitmaps from what the server sends.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children); // strings become text, so users' labels are never read as HTML
  return node;
}

export async function decode(address) {
  const [, type, text] = address.split(/:|;base64,/);
  // Fetching a data address works everywhere, but costs several times as much.
  const blob = Uint8Array.fromBase64 ? new Blob([Uint8Array.fromBase64(text)], { type }) : await (await fetch(address)).blob();
  return createImageBitmap(blob);
}
