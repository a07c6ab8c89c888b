// An exported page. It mounts the same modules as the app does, with data that came in the file.

import { element, inflate, loadScript } from "../player/dom.js";
import { showChange } from "../player/lesson.js";
import { takePlotlyFrom } from "../player/plotting.js";

const AS_IT_WAS = -1;
const PRESENT = "#present"; // in the address, so that it lasts from step to step
const plan = JSON.parse(document.getElementById("plan").textContent);
const [header, main, card] = ["body > header", "main", "#card"].map((selector) => document.querySelector(selector));
const unheard = () => {}; // what a module would tell the server
let presenting = plan.presenting || location.hash === PRESENT;
let [mounted, latest] = [[], null];

export function start({ templates, plotly }) {
  takePlotlyFrom(async () => URL.createObjectURL(new Blob([await (await unpack(plotly)).blob()], { type: "text/javascript;charset=utf-8" })));
  const choose = (change) => show(change, templates);
  for (const button of card.querySelectorAll("[data-change]")) button.onclick = () => choose(Number(button.dataset.change));
  if (plan.shown[AS_IT_WAS].length) offerPresenting();
  if (!plan.withheld) return choose(AS_IT_WAS);
  const reveal = () => latest ?? choose(AS_IT_WAS);
  main.replaceChildren(element("p", { className: "withheld" }, "Make a prediction first. ", element("button", { onclick: reveal }, "Show the result")));
  card.querySelector(".telling").addEventListener("toggle", reveal);
}

async function show(change, templates) {
  latest = change;
  if (card.querySelector("[data-change]")) showChange(card, change);
  main.ariaBusy = true;
  try {
    const parts = await Promise.all(plan.shown[change].map(load));
    if (change !== latest) return;
    mounted = parts.map((part) => ({ ...part, parentElement: element("div", { className: part.half ? "half" : "", innerHTML: templates[part.module] ?? "" }) }));
    main.replaceChildren(...mounted.map((part) => part.parentElement));
    await Promise.all(mounted.map(mount));
  } catch (error) {
    main.replaceChildren(element("p", { className: "fault", role: "alert" }, `This cannot be shown. ${error.message}`));
  }
  main.dataset.change = change;
  main.ariaBusy = false;
}

function offerPresenting() {
  const button = element("button", { className: "present" });
  const apply = () => {
    button.textContent = presenting ? "Stop presenting" : "Present";
    document.documentElement.classList.toggle("presenting", presenting);
    for (const link of header.querySelectorAll("a:is([rel=prev], [rel=next])")) link.hash = presenting ? PRESENT : "";
    mounted.forEach(mount);
  };
  button.onclick = () => {
    presenting = !presenting;
    button.blur(); // or Space would press it again, where it should play
    apply();
  };
  header.querySelector("h1").after(button);
  apply();
}

/** One file has all its packs. A site's page loads each when it is first wanted. */
async function unpack(name) {
  if (!window.labPacks?.[name]) await loadScript(`${plan.folder}/${name}.js`);
  return inflate(window.labPacks[name]);
}

async function dataOf({ pack, options, pinned }) {
  return { ...(await (await unpack(pack)).json()), ...options, pinned: pinned && (await dataOf(pinned)) };
}

async function load(part) {
  const [code, data] = await Promise.all([import(`lab/${part.module}.js`), dataOf(part)]);
  return { ...part, code, data };
}

function mount({ code, data, parentElement }) {
  return code.mount({ parentElement, data: { ...data, presenting }, setStateValue: unheard, setTriggerValue: unheard });
}
