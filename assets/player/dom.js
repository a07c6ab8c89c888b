// Making elements, and bitmaps from what the server sends.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children); // strings become text, so users' labels are never read as HTML
  return node;
}

export function loadScript(src) {
  return new Promise((onload, reject) => {
    document.head.append(element("script", { src, onload, onerror: () => reject(new Error(`The file ${src} is missing.`)) }));
  });
}

export async function bytesOf(base64) {
  // Fetching a data address works everywhere, but costs several times as much.
  return Uint8Array.fromBase64?.(base64) ?? new Uint8Array(await (await fetch(`data:;base64,${base64}`)).arrayBuffer());
}

/** A response whose body is what Python's zlib.compress was given. */
export async function inflate(base64) {
  return new Response(new Response(await bytesOf(base64)).body.pipeThrough(new DecompressionStream("deflate")));
}

export async function decode(address) {
  const [, type, text] = address.split(/:|;base64,/);
  return createImageBitmap(new Blob([await bytesOf(text)], { type }));
}
