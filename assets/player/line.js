// Asking the server for what is missing, one request at a time.

const RETRY = 1000; // ms

export class Line {
  constructor(id, onReply) {
    Object.assign(this, { id, onReply, busy: false, nextAt: 0, trouble: "" });
  }

  /** Send, unless it is too soon; say whether it was sent. */
  ask(request, urgent) {
    if (this.busy || ((!urgent || this.trouble) && performance.now() < this.nextAt)) return false;
    this.#exchange(request);
    return true;
  }

  async #exchange(request) {
    const sentAt = performance.now();
    this.busy = true;
    try {
      const options = { method: "POST", body: JSON.stringify(request), signal: AbortSignal.timeout(20000) };
      const response = await fetch(new URL(`lab/play/${this.id}`, document.baseURI), options);
      const reply = await response.json();
      this.nextAt = sentAt + reply.rest; // the fuller the server, the less often it wants to be asked
      this.trouble = "";
      this.onReply(reply);
    } catch {
      this.nextAt = performance.now() + RETRY;
      // One failure is usual when a change of settings has just replaced the run.
      this.trouble = this.trouble ? "Waiting for the server. The run carries on when it answers." : " ";
    }
    this.busy = false;
  }
}
