// Asking the server for what is missing, one request at a time.

import { decodeBasis, onBasis } from "./frames.js";
import { Recorded } from "./recorded.js";

const RETRY = 1000; // ms

/** Where a show's frames come from: its recording if it has one, or else the server. */
export function lineTo(show, onReply) {
  return show.recording ? new Recorded(show.recording, onReply) : new Line(show.id, onReply);
}

class Line {
  constructor(id, onReply) {
    Object.assign(this, { id, onReply, busy: false, nextAt: 0, trouble: "", reels: new Map(), toStock: null });
  }

  /** Send, unless it is too soon; say whether it was sent. */
  ask(request, urgent) {
    if (!urgent && !this.trouble && this.#answerFromStock(request)) return true;
    if (this.busy || ((!urgent || this.trouble) && performance.now() < this.nextAt)) return false;
    this.#exchange(request);
    return true;
  }

  /** Fetch all of a finished run's frames, so that scrubbing needs no more. */
  stock(lane) {
    this.toStock = lane;
  }

  get stocking() {
    return this.toStock !== null && !this.reels.has(this.toStock);
  }

  #answerFromStock({ playing, until, have, want }) {
    const kept = want && !want.result && this.reels.get(want.lane)?.get(want.iteration);
    if (!kept || playing || until) return false;
    const frame = { ...onBasis(kept, this.basis), key: want.key, lane: want.lane, result: false };
    queueMicrotask(() => this.onReply({ lanes: have.map(() => ({ rows: [] })), frame, milestones: this.milestones }));
    return true;
  }

  async #exchange(request) {
    const stock = this.stocking ? this.toStock : null;
    const sentAt = performance.now();
    this.busy = true;
    try {
      const options = { method: "POST", body: JSON.stringify({ ...request, stock, needsBasis: !this.basis }), signal: AbortSignal.timeout(20000) };
      const response = await fetch(new URL(`lab/play/${this.id}`, document.baseURI), options);
      const reply = await response.json();
      this.nextAt = sentAt + reply.rest; // the fuller the server, the less often it wants to be asked
      this.trouble = "";
      this.milestones = reply.milestones;
      if (reply.basis) this.basis = decodeBasis(reply.basis);
      if (stock !== null) this.reels.set(stock, new Map(reply.reel?.map((frame) => [frame.iteration, frame])));
      this.onReply({ ...reply, frame: reply.frame && onBasis(reply.frame, this.basis) });
    } catch {
      this.nextAt = performance.now() + RETRY;
      // One failure is usual when a change of settings has just replaced the run.
      this.trouble = this.trouble ? "Waiting for the server. The run carries on when it answers." : " ";
    }
    this.busy = false;
  }
}
