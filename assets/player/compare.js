// Before and after, on either side of a line that can be dragged.

import { zoomable } from "./zoom.js";

export function mount({ parentElement: root, data }) {
  const [before, after, wipe, sheet, divider] = [".before", ".after", ".wipe", ".sheet", ".divider"].map((name) =>
    root.querySelector(name),
  );
  if (before.src !== data.before) before.src = after.src = data.before;
  if (data.after && after.src !== data.after) after.src = data.after;
  before.onload = zoomable(root, () => [before.naturalWidth, before.naturalHeight]);
  wipe.oninput = () => {
    before.style.clipPath = `inset(0 ${100 - wipe.value}% 0 0)`;
    divider.style.left = `${wipe.value}%`;
  };
  wipe.oninput();
  sheet.onpointerdown = sheet.onpointermove = (event) => {
    if (!event.buttons) return;
    const { left, width } = sheet.getBoundingClientRect();
    wipe.value = (100 * (event.clientX - left)) / width;
    wipe.oninput();
  };
}
