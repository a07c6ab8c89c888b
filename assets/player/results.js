// The words and numbers around the pictures: the readout, and a race's buttons and table.

import { element } from "./dom.js";
import { format } from "./numbers.js";

/** The score that matters most, of those that this row has. */
const headline = (chart, row) => chart.series.find(({ key }) => row?.[key] != null);

export function readout(chart, row) {
  const score = headline(chart, row);
  if (!score) return "";
  const value = row[score.key];
  const parts = [`${score.short ?? "RMSE"} ${format(value, chart.log ? 3 : 4)}`];
  if (chart.white) parts.push(`${format(20 * Math.log10(chart.white / value))} dB`);
  if (row.group_rank != null) parts.push(`groups of rank ${row.group_rank.toFixed(1)}`);
  else if (row.rank) parts.push(`rank ${row.rank}`);
  return parts.join(" · ");
}

function named(tag, lane, suffix = "") {
  const swatch = element("span", { className: "swatch" });
  swatch.style.color = lane.colour;
  swatch.style.borderTopStyle = { dash: "dashed", dot: "dotted", dashdot: "double" }[lane.dash] ?? "solid";
  return element(tag, {}, swatch, lane.label + suffix);
}

export function laneButtons(lanes, onChoose) {
  return lanes.length < 2 ? [] : lanes.map((lane) => Object.assign(named("button", lane), { onclick: () => onChoose(lane) }));
}

/** The runs of a `pinned` timeline follow the others. */
export function tableRows(timeline, chart, pinned) {
  const runs = [timeline, pinned].flatMap((each) => each?.lanes.map((lane) => [each, lane]) ?? []);
  const score = headline(chart, timeline.lanes.find((lane) => lane.rows.length)?.rows[0]) ?? chart.series[0];
  const columns = [
    ["Iterations", "iteration"], ["Seconds", "seconds"], [`RMSE, ${score.name.toLowerCase()}`, score.key],
    ...(score.key === "truth_rmse" ? [["Observed", "observed_rmse"]] : []),
    ["Rank", "rank"], ["Coherence", "incoherence_u"], ["90% coverage", "coverage"],
  ].filter(([, key]) => runs.some(([, lane]) => lane.rows.at(-1)?.[key] != null));
  const titles = ["Algorithm", "State", ...columns.map(([title]) => title)];
  const rows = runs.map(([clock, lane]) => {
    const [last, best] = [clock.rowOf(lane), clock.resultOf(lane)];
    const row = best ? { ...best, iteration: last?.iteration, seconds: last?.seconds } : last;
    const numbers = columns.map(([, key]) => format(row?.[key], key === score.key ? 4 : 3));
    const sampled = lane.samples && lane.status === "iteration limit"; // as a chain always ends
    const state = !clock.hasEnded(lane) ? (clock.position ? "running" : "ready") : sampled ? "finished" : lane.status;
    const cells = [state, ...numbers];
    const [className, suffix] = clock === pinned ? ["ghost", ", pinned"] : ["", ""];
    return element("tr", { title: lane.message, className }, named("td", lane, suffix), ...cells.map((text) => element("td", {}, text)));
  });
  return [element("tr", {}, ...titles.map((title) => element("th", {}, title))), ...rows];
}
