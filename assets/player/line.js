// Asking the server for what is missing, one request at a time.

const RETRY = 2000; // ms; a request can be lost when the page reruns or the connection drops
let sequence = Date.now(); // a rebuilt player must not take an old reply for its own

export class Line {
  constructor(onReply, signal) {
    this.waitingFor = 0;
    this.sentAt = -Infinity;
    this.rest = 0;
    const listen = ({ detail }) => {
      if (detail.sequence !== this.waitingFor) return;
      this.waitingFor = 0;
      this.rest = detail.rest; // the fuller the server, the less often it wants to be asked
      onReply(detail);
    };
    window.addEventListener("lowrank-reply", listen, { signal });
  }

  /** Send, unless it is too soon; say whether it was sent. */
  ask(request, urgent) {
    const waited = performance.now() - this.sentAt;
    if (!window.lowRankAsk || (!urgent && waited < (this.waitingFor ? RETRY : this.rest))) return false;
    this.sentAt = performance.now();
    this.waitingFor = ++sequence;
    window.lowRankAsk({ ...request, sequence });
    return true;
  }
}
