// A download button. It asks by way of a rerun, and fetches the file that the answer names.

import { element } from "./dom.js";

const asked = new Map(); // by label, since Streamlit may rebuild a button before its answer comes

export function mount({ parentElement: root, data, setStateValue }) {
  const [button, fault] = ["button", "span"].map((name) => root.querySelector(name));
  if (!button) return;
  const say = (words, busy = false) => ([fault.textContent, button.ariaBusy] = [words, busy]);
  const ask = (shown) => {
    asked.set(data.label, `${Date.now()} ${Math.random()}`);
    setStateValue("ask", { id: asked.get(data.label), shown });
  };
  /** Wait until the player shows something for certain and, if `toEnd`, has stopped by itself. */
  const askAboutPlayer = (toEnd) => {
    const player = document.querySelector(".player")?.player;
    if (!button.isConnected) return;
    if (player?.held) return say("Nothing is shown yet: press Play first.");
    if (player?.timeline.atEnd && !player.focus.rows.length) return say("This run made no iterate.");
    const ready = player?.show.id === button.playerId && !(toEnd && player.timeline.playing);
    const shown = ready && player.hold();
    if (shown) ask(shown);
    else button.timer = setTimeout(askAboutPlayer, 50, toEnd);
  };
  Object.assign(button, { textContent: data.label, playerId: data.player, title: data.ready ? "" : "It will come when the work has ended." });
  button.onclick = () => {
    clearTimeout(button.timer);
    say("", true);
    data.player ? askAboutPlayer(false) : ask(null);
  };

  const { answer } = data;
  if (!asked.has(data.label)) return;
  if (answer?.to !== asked.get(data.label)) return say("", true);
  asked.delete(data.label);
  if (answer.again) return askAboutPlayer(true);
  say(answer.fault ?? "");
  if (answer.address) element("a", { href: new URL(answer.address, document.baseURI), download: answer.name }).click();
}
