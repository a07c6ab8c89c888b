// An exported page. It mounts the same modules as the app does, with data that came in the file.

import { element, inflate, loadScript } from "../player/dom.js";
import { showChange } from "../player/lesson.js";
import { takePlotlyFrom } from "../player/plotting.js";

const AS_IT_WAS = -1;
const { folder, shown } = JSON.parse(document.getElementById("plan").textContent);
const [main, card] = [document.querySelector("main"), document.getElementById("card")];
const unheard = () => {}; // what a module would tell the server

export function start({ templates, plotly }) {
  takePlotlyFrom(async () => URL.createObjectURL(new Blob([await (await unpack(plotly)).blob()], { type: "text/javascript;charset=utf-8" })));
  let latest;
  const choose = async (change) => {
    latest = change;
    if (card.querySelector("[data-change]")) showChange(card, change);
    main.ariaBusy = true;
    try {
      const parts = await Promise.all(shown[change].map(load));
      if (change !== latest) return;
      main.replaceChildren();
      await Promise.all(parts.map((part) => mount(part, templates)));
    } catch (error) {
      main.replaceChildren(element("p", { className: "fault", role: "alert" }, `This cannot be shown. ${error.message}`));
    }
    main.dataset.change = change;
    main.ariaBusy = false;
  };
  for (const button of card.querySelectorAll("[data-change]")) button.onclick = () => choose(Number(button.dataset.change));
  choose(AS_IT_WAS);
}

/** One file has all its packs. A site's page loads each when it is first wanted. */
async function unpack(name) {
  if (!window.labPacks?.[name]) await loadScript(`${folder}/${name}.js`);
  return inflate(window.labPacks[name]);
}

async function dataOf({ pack, options, pinned }) {
  return { ...(await (await unpack(pack)).json()), ...options, pinned: pinned && (await dataOf(pinned)) };
}

async function load(part) {
  const [module, data] = await Promise.all([import(`lab/${part.module}.js`), dataOf(part)]);
  return { ...part, data, mount: module.mount };
}

function mount(part, templates) {
  const parentElement = element("div", { className: part.half ? "half" : "", innerHTML: templates[part.module] ?? "" });
  main.append(parentElement);
  return part.mount({ parentElement, data: part.data, setStateValue: unheard, setTriggerValue: unheard });
}
