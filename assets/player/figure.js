// A Plotly figure that Python describes, updated in place so that it never blinks.

import { element } from "./dom.js";
import { heightAbove } from "./fit.js";
import { draw, loadPlotly, typeScale } from "./plotting.js";

const NARROW = 480; // px: there is no room for a key at the side
const KEY_ABOVE = { orientation: "h", x: 0, y: 1, yanchor: "bottom" };

/** It grows with the type, and gives up some height to fit the screen. On a phone it is nearly square. */
function heightOf(plot, usual) {
  if (innerWidth < NARROW) return Math.min(usual, 1.1 * plot.clientWidth);
  const grown = Math.min(usual * typeScale(), Math.max(usual, 0.8 * innerHeight));
  const left = innerHeight - heightAbove(plot);
  return left > 0.6 * grown ? Math.min(left, grown) : grown;
}

export async function mount({ parentElement, data, setTriggerValue }) {
  await loadPlotly();
  const isNew = !parentElement.querySelector(".figure");
  if (isNew) parentElement.append(element("div", { className: "figure" }));
  const plot = parentElement.querySelector(".figure");
  const { xaxis, yaxis, ...rest } = data.figure.layout;
  plot.redraw = () => {
    const layout = {
      margin: { l: 55, r: 10, t: rest.title ? 34 : 10, b: 45 },
      uirevision: [xaxis.title, yaxis.title].join(),
      xaxis: { automargin: true, ...xaxis },
      yaxis: { automargin: true, ...yaxis },
      width: plot.clientWidth,
      height: heightOf(plot, data.height),
      ...(innerWidth < NARROW && !rest.title && { legend: KEY_ABOVE }),
      ...rest,
    };
    if (!plot.clientWidth) return;
    if (!draw(plot, data.figure.data, layout, getComputedStyle(plot).color)) return setTimeout(() => plot.redraw(), 200);
    plot.removeAllListeners("plotly_click");
    plot.on("plotly_click", ({ points: [point] }) => setTriggerValue("click", point.customdata ?? [point.x, point.y]));
  };
  plot.redraw();
  if (isNew) new ResizeObserver(() => plot.redraw()).observe(plot);
}
