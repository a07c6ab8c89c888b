// The player: it joins the timeline, the line to the server, the pictures and the charts.

import { Charts } from "./charts.js";
import { Film } from "./film.js";
import { fitToScreen } from "./fit.js";
import { decodePanels } from "./frames.js";
import { lineTo } from "./line.js";
import { format } from "./numbers.js";
import { Panels } from "./panels.js";
import { Pinned, describePin } from "./pinned.js";
import { loadPlotly } from "./plotting.js";
import { laneButtons, readout, tableRows } from "./results.js";
import { Timeline } from "./timeline.js";

const MOST_FRAMES = 300;
const TICK = 30; // ms. A timer, as animation frames would keep the browser painting when idle.
const SCRUBBING_REST = 150; // ms
const KEYS = { " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", Home: "restart", End: "end", "+": "faster", "=": "faster", "-": "slower" };
const places = new Map(); // where each run was left, for a return from another page

export function mount({ parentElement, data: show, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  if (!root) return;
  if (root.player?.show.id !== show.id) {
    root.player?.stop();
    root.player = new Player(root, show);
  }
  if (show.veiled !== root.player.show.veiled) root.player.veiled = show.veiled;
  root.player.show = show;
  root.player.refreshPage = () => setStateValue("ended", performance.now());
  root.player.tellPin = (action) => setTriggerValue(action, true);
  root.player.arrange();
}

class Player {
  constructor(root, show) {
    Object.assign(this, { root, show, mainId: "estimate", veiled: show.veiled, goOn: 0, told: "" });
    this.find = (selector) => root.querySelector(selector);
    this.timeline = new Timeline(show.lanes, this.find(".axis").value);
    this.focus = this.timeline.lanes[0];
    this.resume = places.get(show.id);
    this.held = show.paused && !this.resume?.position; // nothing is given away until Play
    this.timeline.playing = !this.held;
    if (this.held) this.resume = null;
    this.frames = new Map();
    this.stills = decodePanels(show.stills);
    this.panels = new Panels(root, (id) => (this.mainId = id));
    this.film = new Film(root, show.stills.find((panel) => panel.frames)?.frames);
    this.charts = new Charts(root, show);
    this.ending = new AbortController();
    this.line = lineTo(show, (reply) => this.receive(reply));
    this.listen(this.ending.signal);
    fitToScreen(root, this.ending.signal);
    root.dataset.iteration = 0; // at once, as painting takes a moment and the last run's number is false
    this.paint(null, "");
    this.tickedAt = performance.now();
    this.timer = setInterval(() => this.tick(), TICK);
  }

  stop() {
    const { position, playing, axis } = this.timeline;
    places.set(this.show.id, { position, playing, axis });
    clearInterval(this.timer);
    this.ending.abort();
    this.pinned?.stop();
    if (!this.root.isConnected) this.charts.purge();
  }

  /** Take in what can change while the run stays: the pin, presenting, and the largest chart. */
  arrange() {
    const { root, show } = this;
    const other = show.pinned?.id === show.id ? null : show.pinned;
    if (other?.id !== this.pinned?.show.id) {
      this.pinned?.stop();
      this.pinned = other && new Pinned(root, other, (id) => (this.mainId = id));
    }
    root.classList.toggle("comparing", Boolean(other));
    root.classList.toggle("presenting", Boolean(show.presenting));
    root.style.setProperty("--rivals", Math.min(show.lanes.length - 1, 4));
    this.find(".results").hidden = show.lanes.length < 2 && !other;
    this.find(".comparison").hidden = !show.pinned;
    this.find("[data-action=pin]").hidden = !show.canPin || show.pinned?.id === show.id;
    this.find("[data-action=unpin]").hidden = !show.canPin;
    this.charts.lead(show.chart);
    this.described = "";
  }

  listen(signal) {
    const { timeline } = this;
    for (const button of this.root.querySelectorAll("[data-action]"))
      button.onclick = () => this.act(button.dataset.action);
    this.find(".lanes").replaceChildren(...laneButtons(timeline.lanes, (lane) => (this.focus = lane)));
    this.find(".scrub").oninput = ({ target }) => {
      Object.assign(timeline, { playing: false, until: 0 }); // a Step still on its way is dropped
      timeline.seek(target.value * timeline.frontier);
      if (!timeline.running.length) this.line.stock(timeline.lanes.indexOf(this.focus));
      this.scrubbedAt = performance.now();
      this.tick();
      this.pinned?.stock();
    };
    this.find(".axis").onchange = ({ target }) => {
      const [row, ended] = [timeline.rowOf(this.focus), timeline.atEnd];
      timeline.axis = target.value;
      timeline.seek(ended ? Infinity : (row?.[timeline.axis] ?? 0));
    };
    const onKey = (event) => {
      const action = KEYS[event.key];
      const { target } = event;
      const ours = target.matches(".player .scrub") || (target.matches(".player button") && event.key !== " ");
      const busy = !ours && target.closest("input, textarea, select, button, a, summary, canvas, [role=slider], [role=tab]");
      if (!action || busy || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.act(action);
    };
    document.addEventListener("keydown", onKey, { signal });
    // The details open beneath the player, mostly off the screen.
    const onClick = ({ target }) => {
      const row = target.closest?.("[data-testid=stButtonGroup]");
      if (row) setTimeout(() => row.scrollIntoView({ behavior: "smooth", block: "start" }), 500);
    };
    document.addEventListener("click", onClick, { signal, capture: true });
  }

  act(action) {
    const { timeline } = this;
    const speed = this.find(".speed");
    if (action === "pin" || action === "unpin") return this.tellPin(action);
    this.held &&= ["reveal", "faster", "slower"].includes(action);
    if (action === "toggle" && timeline.playing) {
      timeline.playing = false;
      // Stay on the picture that is showing, rather than let one more arrive.
      const ours = timeline.lanes[this.frame?.lane] === this.focus;
      const row = ours && this.focus.rows.find((row) => row.iteration === this.frame.iteration);
      if (row && !timeline.hasEnded(this.focus)) timeline.seek(row[timeline.axis]);
    } else if (action === "toggle" || action === "restart") {
      if (action === "restart" || timeline.atEnd) timeline.seek(0);
      timeline.playing = true;
    } else if (action === "back" || action === "forward") timeline.step(action === "back" ? -1 : 1);
    else if (action === "end") timeline.seek(Infinity);
    else if (action === "reveal") this.veiled = false;
    else if (action === "goOn") {
      this.goOn = 1;
      for (const lane of timeline.lanes) if (lane.canGoOn) lane.status = "running";
      timeline.playing = true;
    } else {
      const index = speed.selectedIndex + (action === "faster" ? 1 : -1);
      speed.selectedIndex = Math.min(Math.max(index, 0), speed.length - 1);
    }
    this.tick();
  }

  wanted() {
    const lane = this.timeline.lanes.indexOf(this.focus);
    const iteration = this.timeline.rowOf(this.focus)?.iteration ?? 1;
    const result = Boolean(this.timeline.resultOf(this.focus));
    return { lane, iteration, result, main: this.mainId, key: [lane, iteration, result, this.mainId, this.veiled].join() };
  }

  /** What is on the screen, for a download; null while that is about to change. It pauses. */
  hold() {
    const { timeline, frame } = this;
    if (frame && timeline.playing) this.act("toggle");
    if (!frame || timeline.until || this.shownKey !== this.wanted().key || timeline.lanes[frame.lane] !== this.focus) return null;
    const reached = timeline.lanes.map((lane) => timeline.rowOf(lane)?.iteration ?? 0);
    return { id: this.show.id, lane: frame.lane, iteration: frame.iteration, result: frame.result, reached };
  }

  tick() {
    if (!this.root.isConnected) return this.stop();
    const now = performance.now();
    const elapsed = Math.min(now - this.tickedAt, 200) / 1000;
    this.tickedAt = now;
    if (document.hidden) return; // with no requests, the server suspends the run
    this.film.tick(now);
    this.pinned?.follow(this);
    if (this.held) return this.describe();
    const { timeline } = this;
    const late = this.focus.rows.length > 0 && this.wanted().key !== this.shownKey;
    if (this.frame || timeline.atEnd || !late) timeline.advance(elapsed, Number(this.find(".speed").value), late);
    const want = this.wanted();
    if (want.key !== this.shownKey && this.frames.has(want.key)) this.paint(this.frames.get(want.key), want.key);
    const solving = timeline.playing && timeline.running.length > 0;
    const lacking = want.key !== this.shownKey && !this.frames.has(want.key) && (this.focus.rows.length || timeline.running.length);
    const intent = [solving, timeline.until, this.goOn].join();
    if (solving || lacking || timeline.until || intent !== this.told || this.line.trouble || this.line.stocking) {
      const request = {
        playing: solving, until: timeline.until, goOn: this.goOn, axis: timeline.axis,
        have: timeline.lanes.map((lane) => lane.rows.at(-1)?.iteration ?? 0), want: lacking ? want : null,
      };
      if (this.line.ask(request, intent !== this.told)) [this.told, this.goOn] = [intent, 0];
    }
    // The tabs beneath show results, so they must hear when the runs end, and when they go on.
    if (this.show.awaited && this.milestones > Math.max(this.show.milestones, this.toldMilestones ?? 0)) {
      this.toldMilestones = this.milestones;
      this.refreshPage();
    }
    // While pictures keep coming the words change with them, so the browser lays out once for both.
    if (!(timeline.playing && now < this.paintedAt + 150)) this.describe();
  }

  receive({ lanes, frame, milestones }) {
    const { timeline } = this;
    this.milestones = milestones;
    timeline.receive(lanes);
    if (this.resume?.axis === timeline.axis) {
      timeline.seek(this.resume.position);
      timeline.playing = this.resume.playing;
    }
    this.resume = null;
    if (!timeline.position) timeline.seek(0);
    if (!frame) return;
    this.frames.set(frame.key, frame);
    if (this.frames.size > MOST_FRAMES) this.frames.delete(this.frames.keys().next().value);
    if (timeline.playing || frame.key === this.wanted().key) this.paint(frame, frame.key);
  }

  async paint(frame, key) {
    if (this.decoding) return; // a slow browser must finish one picture; the next tick asks again
    Object.assign(this, { frame, shownKey: key, decoding: Boolean(frame) });
    const decoded = decodePanels(frame?.panels ?? [], this.mainId).finally(() => frame && (this.decoding = false));
    const panels = [...(await this.stills), ...(await decoded)];
    if (this.frame !== frame || this.ending.signal.aborted || !this.root.isConnected) return;
    this.panels.show(panels, this.mainId, this.veiled);
    for (const panel of panels) if (!panel.still) panel.bitmap.close();
    this.root.dataset.iteration = frame?.iteration ?? 0;
    [this.described, this.paintedAt] = ["", performance.now()];
    this.describe();
    // Pictures first: Plotly is large, and the page stands still while it loads.
    setTimeout(loadPlotly, frame ? 0 : 1000);
  }

  describe() {
    const { timeline, focus, frame, show, pinned } = this;
    const ended = timeline.hasEnded(focus);
    const state = [timeline.position >> 0, timeline.lanes.map((l) => [timeline.rowsOf(l), l.rows.length, l.status]), timeline.playing, timeline.axis, focus.label, this.veiled, this.held, this.line.trouble, pinned?.key, pinned?.shown?.iteration, pinned?.timeline.atEnd].join();
    if (state !== this.described || performance.now() > this.colourAt) {
      this.described = state;
      [this.colour, this.colourAt] = [getComputedStyle(this.root).color, performance.now() + 1000];
      const setText = (selector, text) => {
        const node = this.find(selector);
        if (node.textContent !== text) node.textContent = text;
      };
      const drawn = timeline.lanes[frame?.lane];
      const shown = frame?.result ? drawn.result : drawn?.rows.findLast((row) => row.iteration <= frame.iteration);
      this.panels.annotate(readout(show.charts[0], shown), frame?.result ? "Best iterate" : undefined);
      const byIteration = timeline.axis === "iteration";
      const [at, end] = [timeline.position, timeline.frontier].map((x) => format(byIteration ? Math.floor(x) : x));
      setText(".counter", byIteration ? `Iteration ${at} of ${end}` : `${at} s of ${end} s`);
      setText(".toggle", timeline.playing ? "Pause" : timeline.atEnd ? "Replay" : "Play");
      const thinned = !timeline.playing && frame && frame.iteration < this.wanted().iteration && this.shownKey === this.wanted().key;
      const note = thinned ? `The picture is of iteration ${frame.iteration}, the nearest that was kept.` : "";
      setText(".status", this.line.trouble || (ended ? focus.message : focus.rows.length ? note : this.held ? "Make a prediction, then press Play." : show.waiting));
      this.find(".scrub").value = timeline.position / (timeline.frontier || 1);
      this.find("[data-action=goOn]").hidden = !(timeline.atEnd && timeline.lanes.some((lane) => lane.canGoOn));
      this.find("[data-action=reveal]").hidden = !this.veiled;
      [...this.find(".lanes").children].forEach((button, i) => (button.ariaPressed = timeline.lanes[i] === focus));
      if (!this.find(".results").hidden) this.find(".results").replaceChildren(...tableRows(timeline, show.charts[0], pinned?.timeline));
      describePin(setText, show, pinned, focus);
      this.root.dataset.state = timeline.atEnd ? "ended" : timeline.playing ? "playing" : "paused";
    }
    // A chart costs as much as several pictures, so under a moving slider the charts mostly wait.
    const now = performance.now();
    if (now < this.scrubbedAt + 100 && now < this.chartedAt + SCRUBBING_REST) return;
    this.charts.update(timeline, focus, frame, this.colour, pinned);
    this.chartedAt = performance.now();
  }
}
