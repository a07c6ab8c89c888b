// Loading Plotly, and the look that all charts share.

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
    const onPaper = { ...layout, paper_bgcolor: "white", font: { color: "black", size: 14 } };
    const keyed = data.map((trace) => (trace.meta?.keyed ? { ...trace, showlegend: true, name: trace.meta.name ?? trace.name } : trace));
    if (data.some((trace) => trace.meta?.keyed)) onPaper.showlegend = true;
    Plotly.downloadImage({ data: keyed, layout: onPaper }, { format, filename: "chart", width: 800, height: 500 });
  };
  return { name: `Save as ${format.toUpperCase()}`, icon: Plotly.Icons[icon], click };
}

const USUAL_TYPE = 15; // px; a page with larger type, as when presenting, has larger charts' type too
const LEAST_SPAN = 0.02; // of an axis, against the size of its values

export const typeScale = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / USUAL_TYPE;

/** Left alone, an axis stretches values that differ only by rounding over its whole length. */
function roomFor(traces, letter, isLog) {
  const own = traces.filter((trace) => !trace.z && (trace[`${letter}axis`] ?? letter) === letter);
  let [low, high] = [Infinity, -Infinity];
  for (const value of own.flatMap((trace) => trace[letter] ?? []))
    if (Number.isFinite(value) && (value > 0 || !isLog)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) return {};
  // A bar's length is read as its size, and on a logarithmic axis it has no zero to start from.
  if (isLog && letter === "y" && high < 10 * low && own.some((trace) => trace.type === "bar")) {
    const top = Math.ceil(4 * Math.log10(1.2 * high)) / 4; // in steps, so that it seldom moves
    return { range: [top - 1.5, top] };
  }
  const [middle, half] = [(low + high) / 2, (LEAST_SPAN / 2) * Math.max(-low, high)];
  if (high - low >= 2 * half) return {};
  const ends = [middle - half, middle + half];
  // Plotly's `include` takes the logarithm twice.
  return isLog ? { range: ends.map((end, side) => Math.log10(end) + (side - 0.5) * 0.002) } : { autorangeoptions: { include: ends } };
}

const styled = ({ title, ...axis }, traces, letter, scale) => ({
  title: { text: title, standoff: 4, font: { size: 13 * scale } },
  gridcolor: "#8883",
  zeroline: false,
  exponentformat: "power",
  ...roomFor(traces, letter, axis.type === "log"),
  ...axis,
});

// Plotly takes every swipe for a zoom. Kept from it, a swipe scrolls and a tap is still a click.
const keepFromPlotly = (event) => event.stopPropagation();

/** Update a chart in place, and say whether that was possible. */
export function draw(plot, traces, layout, colour) {
  if (plot._dragging) return false; // a redraw would drop the zoom that is being dragged
  const clear = "rgba(0,0,0,0)";
  const scale = typeScale();
  const look = {
    font: { color: colour, size: 12 * scale },
    paper_bgcolor: clear,
    plot_bgcolor: clear,
    modebar: { bgcolor: clear, color: GREY, activecolor: colour },
  };
  const axes = { xaxis: styled(layout.xaxis, traces, "x", scale), yaxis: styled(layout.yaxis, traces, "y", scale) };
  const margin = Object.fromEntries(Object.entries(layout.margin ?? {}).map(([side, size]) => [side, size * scale]));
  plot.addEventListener("touchstart", keepFromPlotly, { capture: true, passive: true });
  Plotly.react(plot, traces, { ...look, ...layout, ...axes, margin }, config);
  return true;
}
