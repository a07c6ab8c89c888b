// The player's line to the server. It lives apart, in a fragment, because a rerun of the page
// can tear a polling component down, and the display must survive that.
export default function ({ data, setStateValue }) {
  window.lowRankAsk = (request) => setStateValue("request", request);
  if (data) window.dispatchEvent(new CustomEvent("lowrank-reply", { detail: data }));
}
