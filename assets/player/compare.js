// Before and after, on either side of a line that can be dragged.

import { zoomable } from "./zoom.js";

export function mount({ parentElement: root, data }) {
  const [before, after, wipe, sheet, divider] = [".before", ".after", ".wipe", ".sheet", ".divider"].map((name) =>
    root.querySelector(name),
  );
  const [view, specks] = [".view", ".specks"].map((name) => root.querySelector(name));
  if (before.src !== data.before) before.src = after.src = data.before;
  view.onchange = () => {
    if (data[view.value] && after.src !== data[view.value]) after.src = data[view.value];
  };
  view.onchange();
  specks.hidden = !data.specks;
  if (data.specks) specks.style.maskImage = `url(${data.specks})`;
  before.onload = zoomable(root, () => [before.naturalWidth, before.naturalHeight]);
  wipe.oninput = () => {
    before.style.clipPath = specks.style.clipPath = `inset(0 ${100 - wipe.value}% 0 0)`;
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
