// Loading Plotly, and the look that all charts share.

import { fitted } from "./axes.js";
import { loadScript } from "./dom.js";

export const GREY = "#8a8a8a";
export let Plotly;
let loading, config;
let address = () => new URL("plotly.min.js", import.meta.url);

/** An exported page has a copy of its own. */
export function takePlotlyFrom(findAddress) {
  address = findAddress;
}

export function loadPlotly() {
  loading ??= (async () => {
    await loadScript(await address());
    Plotly = window.Plotly;
    const modeBarButtons = [[saveAs("png", "camera"), saveAs("svg", "disk"), "resetScale2d"]];
    config = { displaylogo: false, modeBarButtons, showTips: false };
  })();
  return loading;
}

function saveAs(format, icon) {
  const click = ({ data, layout }) => {
    // A file is read on white paper, whatever the page's theme.
    const scale = typeScale();
    const onPaper = { ...layout, paper_bgcolor: "white", font: { color: "black", size: 14 * scale } };
    const keyed = data.map((trace) => (trace.meta?.keyed ? { ...trace, showlegend: true, name: trace.meta.name ?? trace.name } : trace));
    if (data.some((trace) => trace.meta?.keyed)) onPaper.showlegend = true;
    Plotly.downloadImage({ data: keyed, layout: onPaper }, { format, filename: "chart", width: 800 * scale, height: 500 * scale });
  };
  return { name: `Save as ${format.toUpperCase()}`, icon: Plotly.Icons[icon], click };
}

const USUAL_TYPE = 15; // px; a page with larger type, as when presenting, has larger charts' type too
const SIZES = /^(\w*font\.size|marker\.size|line\.width|margin\.[lrtb])$/;

export const typeScale = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / USUAL_TYPE;

/** A copy of a layout or of traces, with its type, lines, points and margins enlarged. */
function enlarged(part, scale, name = "") {
  if (Array.isArray(part)) return part[0]?.constructor === Object ? part.map((each) => enlarged(each, scale)) : part;
  if (part?.constructor !== Object) return part;
  const grown = ([key, value]) => (typeof value === "number" && SIZES.test(`${name}.${key}`) ? value * scale : enlarged(value, scale, key));
  return Object.fromEntries(Object.entries(part).map((entry) => [entry[0], grown(entry)]));
}

const styled = ({ title, ...axis }, letter, traces, mostTicks) => ({
  title: { text: title, standoff: 4, font: { size: 13 } },
  gridcolor: "#8883",
  zeroline: false,
  exponentformat: "power",
  ...fitted(axis, letter, traces, mostTicks),
});

// Plotly takes every swipe for a zoom. Kept from it, a swipe scrolls and a tap is still a click.
const keepFromPlotly = (event) => event.stopPropagation();

/** Update a chart in place, and say whether that was possible. */
export function draw(plot, traces, layout, colour) {
  if (plot._dragging) return false; // a redraw would drop the zoom that is being dragged
  const clear = "rgba(0,0,0,0)";
  const look = {
    font: { color: colour, size: 12 },
    paper_bgcolor: clear,
    plot_bgcolor: clear,
    modebar: { bgcolor: clear, color: GREY, activecolor: colour },
    template: { data: { scatter: [{ line: { width: 2 }, marker: { size: 6 } }] } }, // so that these grow too
  };
  const scale = typeScale();
  const fitting = (length, each) => Math.min(Math.max((length / scale - 70) / each, 3), 10);
  const axes = {
    xaxis: styled(layout.xaxis, "x", traces, fitting(layout.width, 50)),
    yaxis: styled(layout.yaxis, "y", traces, fitting(layout.height, 22)),
  };
  if ((plot.typeScale ?? scale) !== scale) Plotly.purge(plot); // it would keep the old type's measurements
  plot.typeScale = scale;
  plot.addEventListener("touchstart", keepFromPlotly, { capture: true, passive: true });
  Plotly.react(plot, enlarged(traces, scale), enlarged({ ...look, ...layout, ...axes }, scale), config);
  return true;
}
