// Loading Plotly, and the look that all charts share.

import { element } from "./dom.js";

export const GREY = "#8a8a8a";
export let Plotly;
let loading, config;

export function loadPlotly() {
  loading ??= new Promise((resolve) => {
    const onload = () => {
      Plotly = window.Plotly;
      const modeBarButtons = [[saveAs("png", "camera"), saveAs("svg", "disk"), "resetScale2d"]];
      config = { displaylogo: false, modeBarButtons, showTips: false };
      resolve();
    };
    document.head.append(element("script", { src: new URL("plotly.min.js", import.meta.url), onload }));
  });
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

const styled = ({ title, ...axis }) => ({
  title: { text: title, standoff: 4, font: { size: 13 } },
  gridcolor: "#8883",
  zeroline: false,
  exponentformat: "power",
  ...axis,
});

/** Update a chart in place, and say whether that was possible. */
export function draw(plot, traces, layout, colour) {
  if (plot._dragging) return false; // a redraw would drop the zoom that is being dragged
  const clear = "rgba(0,0,0,0)";
  const look = {
    font: { color: colour, size: 12 },
    paper_bgcolor: clear,
    plot_bgcolor: clear,
    modebar: { bgcolor: clear, color: GREY, activecolor: colour },
  };
  const axes = { xaxis: styled(layout.xaxis), yaxis: styled(layout.yaxis) };
  Plotly.react(plot, traces, { ...look, ...layout, ...axes }, config);
  return true;
}
