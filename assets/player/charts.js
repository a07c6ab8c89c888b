// The live charts. Plotly.react with a constant uirevision keeps zoom and hover as they update.

import { GREY, Plotly, draw } from "./plotting.js";

const MOST_POINTS = 250;
const BELOW_RUNS = 5; // how many times lower than the runs a reference is still shown
const PINNED = "Pinned";
const GHOST = 0.4; // the opacity of a pinned run
const AXES = { iteration: "Iteration", seconds: "Solver time, s" };

export class Charts {
  constructor(root, show) {
    Object.assign(this, { root, show });
    this.nextDraw = 0;
    this.turn = 0;
    this.slots = [...root.querySelectorAll(".plot")].map((slot, index) => {
      const [select, about, plot] = slot.children;
      select.replaceChildren(...show.charts.map((chart, i) => new Option(chart.title, i)));
      select.onchange = () => {
        (root.chosenCharts ??= [])[index] = show.charts[select.value].title;
        this.#explain();
      };
      return { select, about, plot, drawn: "" };
    });
  }

  /** Put first the chart whose title starts so. The viewer's own choices outlast a change of run. */
  lead(start = "") {
    const { root, show } = this;
    if (start !== root.leadingChart) Object.assign(root, { leadingChart: start, chosenCharts: [] });
    const titles = show.charts.map((chart) => chart.title);
    const first = Math.max(titles.findIndex((title) => title.toLowerCase().startsWith(start.toLowerCase())), 0);
    const chosen = root.chosenCharts.map((title) => titles.indexOf(title));
    const others = [...new Set([first, ...titles.keys()])].filter((place) => !chosen.includes(place));
    this.slots.forEach(({ select }, index) => (select.value = chosen[index] >= 0 ? chosen[index] : (others.shift() ?? 0)));
    root.classList.toggle("led", first > 0);
    this.#explain();
  }

  #explain() {
    for (const { select, about } of this.slots) about.textContent = this.show.charts[select.value].about;
  }

  /** Redraw at most one chart. Drawing is the browser's main cost, so it rests in between. */
  update(timeline, focus, frame, colour, pinned) {
    if (!Plotly || performance.now() < this.nextDraw) return;
    for (let tries = 0; tries < 4; tries++) {
      const slot = this.slots[[0, 1, 0, 2][this.turn++ % 4]];
      const chart = this.show.charts[slot.select.value];
      const ghost = pinned?.show.charts.some((other) => other.y === chart.y) ? pinned : null;
      const progress = chart.bars
        ? [frame?.key, ghost?.frame?.key]
        : [timeline.lanes.map((l) => timeline.rowsOf(l)), ghost?.timeline.lanes.map((l) => l.rows.length)];
      const [width, height] = [slot.plot.clientWidth, slot.plot.clientHeight];
      const state = [chart.title, timeline.axis, focus.label, progress, ghost?.show.id, colour, width, height].join();
      if (!width) slot.drawn = state; // it is hidden, so the others need not hurry for its sake
      if (state === slot.drawn) continue;
      const started = performance.now();
      const [traces, extra] = chart.bars ? bars(chart, focus, frame, ghost) : lines(chart, timeline, focus, ghost);
      // Once is enough, and a small chart has no room for more of a key.
      if (slot !== this.slots[0]) for (const trace of traces) if (trace.name === PINNED) trace.showlegend = false;
      const uirevision = [this.show.id, chart.title, timeline.axis].join();
      if (!draw(slot.plot, traces, { ...frameOf(chart, extra, traces, width), width, height, uirevision }, colour)) continue;
      slot.drawn = state;
      const cost = performance.now() - started;
      const resting = timeline.running.length && this.slots.every((each) => each.drawn);
      this.nextDraw = performance.now() + (resting ? Math.min(Math.max(200, 20 * cost), 600) : cost);
      return;
    }
    this.nextDraw = performance.now() + 100; // even asking for a size makes the browser lay out
  }

  purge() {
    for (const { plot } of this.slots) Plotly?.purge(plot);
  }
}

function frameOf(chart, { x, y, ...extra }, traces, width) {
  const showticklabels = traces.some((trace) => trace.x.some(Number.isFinite)); // or Plotly invents a range
  const scale = chart.log ? { type: "log" } : { rangemode: chart.fromZero ? "tozero" : "normal" };
  return {
    margin: { l: 52, r: chart.white ? 46 : 6, t: 4, b: 36 },
    legend: { orientation: "h", y: 1, yanchor: "bottom", x: -45 / width, font: { size: 11 }, entrywidthmode: "pixels", tracegroupgap: 0 },
    xaxis: { showticklabels, ...x },
    yaxis: { title: chart.y, automargin: true, showticklabels, ...scale, ...y },
    ...extra,
  };
}

function thinned(rows) {
  const stride = Math.ceil(rows.length / MOST_POINTS);
  return rows.filter((_, i) => i < 50 || i % stride === 0 || i === rows.length - 1);
}

const psnr = (white, rmse) => 20 * Math.log10(white / rmse);

const seriesOf = (chart, lane) => chart.series.filter(({ key }) => lane.rows.at(-1)?.[key] != null);

/** A pinned run's whole curves, faint and broad, of the series that the other run has too. */
function ghostLines(chart, timeline, ghost, race, reach) {
  const shown = timeline.lanes.flatMap((lane) => seriesOf(chart, lane).slice(0, race ? 1 : undefined));
  const { lanes } = ghost.timeline;
  const traces = lanes.flatMap((lane, place) => {
    const rows = thinned(lane.rows);
    if (race && rows.length === 1 && lane.status !== "running") rows.push({ ...rows[0], [timeline.axis]: reach }); // a closed form
    const shared = seriesOf(chart, lane).filter((series) => !series.reference && (!shown.length || shown.includes(series)));
    return shared.slice(0, race ? 1 : undefined).map(({ key, name, dash }, index) => ({
      uid: `pinned-${place}-${key}`,
      name: PINNED,
      legendgroup: "pinned", // a click on it hides them all
      x: rows.map((row) => row[timeline.axis]),
      y: rows.map((row) => row[key]),
      mode: rows.length > 1 ? "lines" : "markers",
      opacity: GHOST,
      marker: { size: 14 },
      line: { color: lane.colour, dash: dash ?? lane.dash, width: index ? 2.4 : 5 },
      hovertemplate: `%{y:.4g}<extra>Pinned: ${race ? lane.label : name}</extra>`,
    }));
  });
  return traces.map((trace, index) => ({ ...trace, showlegend: !index, legendrank: 2000 }));
}

/** Alone, a run shows all of a chart's series. In a race, each run shows only the first. */
function lines(chart, timeline, focus, ghost) {
  const race = timeline.lanes.length > 1;
  const reach = Math.max(timeline.position, ghost?.timeline.frontier ?? 0, timeline.axis === "iteration" ? 5 : 0);
  const traces = ghost ? ghostLines(chart, timeline, ghost, race || ghost.timeline.lanes.length > 1, reach) : [];
  for (const lane of timeline.lanes) {
    const rows = thinned(lane.rows.slice(0, timeline.rowsOf(lane)));
    const present = seriesOf(chart, lane);
    present.forEach(({ key, name, dash, reference }, index) => {
      if (race && (reference ? lane !== focus : index > 0)) return;
      const [x, y] = [timeline.axis, key].map((name) => rows.map((row) => row[name]));
      if (reference && !y.some((value) => value > 0)) return;
      const level = race && (reference || lane.rows.length === 1) && timeline.hasEnded(lane); // or a closed form
      if (level) x.push(timeline.position), y.push(y.at(-1));
      traces.push({
        uid: `${timeline.lanes.indexOf(lane)}-${key}`,
        name: race && !reference ? lane.label : name,
        meta: { keyed: true, reference }, // on the page the runs' buttons are the key; a saved chart needs its own
        showlegend: race ? Boolean(reference) : present.length > 1,
        x,
        y,
        mode: x.length > 1 ? "lines" : "markers",
        marker: { size: 9 },
        line: { color: reference ? GREY : lane.colour, dash: dash ?? lane.dash, width: index ? 1.6 : 2.6 },
        text: y.map((value) => (chart.white ? `, ${psnr(chart.white, value).toFixed(1)} dB` : "")),
        hovertemplate: "%{y:.4g}%{text}",
      });
    });
  }
  const span = [Math.min(timeline.start, 1), reach];
  for (const { name, value, dash } of chart.levels ?? [])
    traces.push({ name, x: span, y: [value, value], mode: "lines", line: { color: GREY, dash, width: 1.6 } });
  const bySeconds = timeline.axis === "seconds";
  const extra = { x: { title: AXES[timeline.axis], type: bySeconds ? "log" : "linear" } };
  const values = traces.flatMap((trace) => trace.y).filter((value) => value > 0);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // A reference far below the runs leaves the chart, or it would flatten their curves.
  const floor = Math.min(...traces.flatMap((trace) => (trace.meta?.reference ? [] : trace.y)).filter((value) => value > 0)) / BELOW_RUNS;
  const isCut = chart.log && low < floor && floor < high;
  if (isCut) extra.y = { autorangeoptions: { clipmin: floor } };
  if (chart.white && values.length) {
    const ratio = high / (isCut ? floor : low);
    const every = ratio > 300 ? 20 : ratio > 3 ? 5 : 1;
    const decibels = Array.from({ length: 60 }, (_, i) => every * i);
    traces.push({ x: [], y: [], yaxis: "y2", showlegend: false });
    extra.yaxis2 = {
      title: { text: "PSNR, dB", standoff: 4, font: { size: 13 } }, overlaying: "y", matches: "y", side: "right", type: "log",
      showgrid: false, tickvals: decibels.map((dB) => chart.white / 10 ** (dB / 20)), ticktext: decibels,
    };
  }
  if (focus.burnIn && chart.series.some(({ key }) => focus.rows.at(-1)?.[key] != null)) {
    const end = Math.min(timeline.position, (focus.rows[focus.burnIn - 1] ?? focus.rows.at(-1))[timeline.axis]);
    const label = { text: "burn-in", textposition: "top left", font: { size: 10 } };
    extra.shapes = [{ type: "rect", x0: span[0], x1: end, yref: "paper", y0: 0, y1: 1, fillcolor: "#8882", line: { width: 0 }, layer: "below", label }];
  }
  return [traces, extra];
}

function bars(chart, lane, frame, ghost) {
  const values = frame?.bars[chart.bars] ?? [];
  const numbered = (y) => ({ x: y.map((_, i) => i + 1), y, hovertemplate: "%{y:.4g}" });
  const traces = [{ ...numbered(values), type: "bar", name: lane.samples ? "Draw" : "Iterate", meta: { keyed: true, name: lane.label }, marker: { color: lane.colour } }];
  const pinned = ghost?.frame?.bars[chart.bars];
  if (pinned) traces.unshift({ ...numbered(pinned), type: "bar", name: PINNED, opacity: GHOST, marker: { color: ghost.timeline.lanes[ghost.frame.lane].colour } });
  if (chart.truth) {
    const truth = chart.truth.slice(0, values.length + 4);
    traces.push({ ...numbered(truth), mode: "markers", name: "Truth", marker: { color: GREY, size: 6, symbol: "diamond" } });
  }
  return [traces, { x: { title: chart.x, dtick: values.length < 6 ? 1 : undefined } }];
}
