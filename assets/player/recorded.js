// Frames from a recording, in an exported file. It answers the player as the server would.

import { decodeBasis, onBasis } from "./frames.js";

export class Recorded {
  constructor({ lanes, basis }, onReply) {
    Object.assign(this, { lanes, onReply, basis: basis && decodeBasis(basis), trouble: "" });
  }

  ask({ have, want }) {
    const lanes = this.lanes.map(({ news }, index) => (have[index] ? { rows: [] } : news));
    const frame = want && this.#frame(want);
    queueMicrotask(() => this.onReply({ lanes, frame, milestones: 0 }));
    return true;
  }

  /** It has them all already. */
  stock() {}

  #frame({ key, lane, iteration, result }) {
    const { frames, best } = this.lanes[lane];
    const kept = result ? { ...best, iteration } : (frames.findLast((frame) => frame.iteration <= iteration) ?? frames[0]);
    return kept && { ...onBasis(kept, this.basis), key, lane, result };
  }
}
