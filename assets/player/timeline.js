// The playhead, and what the browser knows of each run. It is apart from the solvers, so a run
// that took 50 ms can still be followed and scrubbed.

const UNIT = { iteration: 1, seconds: 0.001 };

/** How many of the rows lie at or before a position. */
export function countUpTo(rows, axis, position) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][axis] <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Timeline {
  constructor(lanes, axis) {
    this.lanes = lanes.map((lane) => ({ ...lane, rows: [], status: "running", message: "" }));
    this.axis = axis;
    this.position = 0;
    this.playing = true;
    this.until = 0; // while paused, the iteration that a Step is waiting for
  }

  get running() {
    return this.lanes.filter((lane) => lane.status === "running");
  }

  /** The furthest position that every run has reached or ended before. */
  get frontier() {
    const reach = (lanes) => lanes.map((lane) => lane.rows.at(-1)?.[this.axis] ?? 0);
    const running = reach(this.running);
    return running.length ? Math.min(...running) : Math.max(...reach(this.lanes));
  }

  get start() {
    return Math.min(...this.lanes.map((lane) => lane.rows[0]?.[this.axis] ?? Infinity));
  }

  get atEnd() {
    return !this.running.length && this.position >= this.frontier;
  }

  rowsOf(lane) {
    return countUpTo(lane.rows, this.axis, this.position);
  }

  rowOf(lane) {
    return lane.rows[this.rowsOf(lane) - 1];
  }

  hasEnded(lane) {
    return lane.status !== "running" && this.rowsOf(lane) === lane.rows.length;
  }

  /** At the end of a run that diverged, the scores of its best iterate, which is its result. */
  resultOf(lane) {
    return (this.hasEnded(lane) && lane.result) || null;
  }

  receive(updates) {
    this.lanes.forEach((lane, index) => {
      const { rows, ...state } = updates[index];
      const last = lane.rows.at(-1)?.iteration ?? 0;
      for (const row of rows) if (row.iteration > last) lane.rows.push(row);
      Object.assign(lane, state);
    });
    if (this.until && this.running.every((lane) => lane.rows.at(-1)?.iteration >= this.until)) {
      this.until = 0;
      this.seek(this.#neighbour(+1));
    }
  }

  /**
   * Early iterations change most, so play starts at four a second and gathers pace. While it is
   * slow enough to follow, it waits for a picture that is late rather than skip it.
   */
  advance(seconds, speed, pictureIsLate) {
    const pace = speed * Math.max(4 * UNIT[this.axis], 0.8 * this.position);
    if (!this.playing || (pictureIsLate && pace <= 4 * UNIT[this.axis])) return;
    this.seek(this.position + pace * seconds);
    if (this.atEnd) this.playing = false;
  }

  seek(position) {
    this.position = Math.min(Math.max(position, this.start), this.frontier);
  }

  step(direction) {
    this.playing = false;
    const next = this.#neighbour(direction);
    if (direction < 0 || next <= this.frontier || !this.running.length) this.seek(next);
    else this.until = 1 + Math.min(...this.running.map((lane) => lane.rows.at(-1)?.iteration ?? 0));
  }

  /** The position of the nearest iterate, of any run, after or before the current one. */
  #neighbour(direction) {
    const at = (position, offset) =>
      this.lanes.map(({ rows }) => rows[countUpTo(rows, this.axis, position) + offset]?.[this.axis]);
    if (direction > 0) return Math.min(...at(this.position, 0).map((x) => x ?? Infinity));
    const latest = (position) => Math.max(...at(position, -1).map((x) => x ?? 0));
    return latest(latest(this.position) * (1 - 1e-12));
  }
}
