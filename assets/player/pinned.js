// A pinned run beside the one that plays. Its curves are shown whole, as ghosts, and its pictures
// keep step with the playhead.

import { decodePanels } from "./frames.js";
import { lineTo } from "./line.js";
import { Panels } from "./panels.js";
import { readout } from "./results.js";
import { Timeline } from "./timeline.js";

export class Pinned {
  constructor(root, show, onChoose) {
    Object.assign(this, { root, show, timeline: new Timeline(show.lanes, "iteration") });
    this.panels = new Panels(root.querySelector(".pinned"), onChoose);
    this.stills = decodePanels(show.stills);
    this.line = lineTo(show, (reply) => this.#receive(reply));
    this.focus = this.timeline.lanes[0];
  }

  stop() {
    this.stopped = true;
    for (const figure of this.root.querySelectorAll(".pinned figure")) figure.remove();
  }

  /** Get ready for scrubbing. */
  stock() {
    if (!this.timeline.running.length) this.line.stock(this.timeline.lanes.indexOf(this.focus));
  }

  follow({ timeline: leader, focus, mainId, veiled, held }) {
    const { timeline } = this;
    this.focus = timeline.lanes.find((lane) => lane.label === focus.label) ?? timeline.lanes[0];
    timeline.axis = leader.axis;
    // Before the other run starts and after it ends, this one shows where it got to.
    const whole = held || leader.atEnd;
    timeline.seek(whole ? Infinity : leader.position);
    const solving = timeline.running.length > 0 && (whole || leader.playing || timeline.frontier < leader.position);
    const lane = timeline.lanes.indexOf(this.focus);
    const iteration = timeline.rowOf(this.focus)?.iteration ?? 1;
    const result = Boolean(timeline.resultOf(this.focus));
    const key = [lane, iteration, result, mainId, veiled].join();
    const lacking = key !== this.frame?.key && (this.focus.rows.length > 0 || solving);
    Object.assign(this, { mainId, veiled, key });
    if (this.decoding || !(solving || lacking || this.solving || !this.heard)) return;
    const request = {
      playing: solving, until: 0, goOn: 0, axis: timeline.axis,
      have: timeline.lanes.map((each) => each.rows.at(-1)?.iteration ?? 0),
      want: lacking ? { lane, iteration, result, main: mainId, key } : null,
    };
    if (this.line.ask(request, false)) this.solving = solving;
  }

  async #receive({ lanes, frame }) {
    this.heard = true;
    this.timeline.receive(lanes);
    if (!frame) return;
    Object.assign(this, { frame, decoding: true });
    const decoded = decodePanels(frame.panels, this.mainId).finally(() => (this.decoding = false));
    const panels = [...(await this.stills), ...(await decoded)];
    if (this.frame !== frame || this.stopped) return;
    // Another algorithm may have no such picture: only a posterior has a spread.
    const mainId = panels.some((panel) => panel.id === this.mainId) ? this.mainId : "estimate";
    this.panels.show(panels, mainId, this.veiled);
    for (const panel of panels) if (!panel.still) panel.bitmap.close();
    const lane = this.timeline.lanes[frame.lane];
    const row = frame.result ? lane.result : lane.rows.findLast((each) => each.iteration <= frame.iteration);
    this.panels.annotate(readout(this.show.charts[0], row), frame.result ? "Best iterate" : undefined);
    this.shown = { label: lane.label, iteration: row?.iteration ?? frame.iteration };
  }
}

/** The line above the pictures, and each side's heading. */
export function describePin(setText, show, pinned, focus) {
  const changes = show.pinned?.changes ?? [];
  const apart = pinned && pinned.show.charts[0].y !== show.charts[0].y ? ". Their errors are in different units" : "";
  setText(".changes", pinned ? `${changes.join("; ") || "The same settings"}${apart}.` : "Pinned. Now change a setting, to see both runs.");
  setText(".side.before", pinned?.shown ? `Pinned: ${pinned.shown.label}, iteration ${pinned.shown.iteration.toLocaleString("en")}` : "Pinned");
  setText(".side.after", `Now: ${focus.label}`);
}
